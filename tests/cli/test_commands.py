import json
import re
import subprocess
import sys

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.processes import TIERGATE, tiergate
from tiergate.config import load


@pytest.fixture
def business(run, tmp_path):
    flags = [
        "--name",
        'Peña: "Bicis" #1',
        "--country",
        "uy",
        "--phone",
        "+598 94 555 010",
        "--site",
        "https://example.com/",
    ]
    assert run("init", tmp_path / "new", *flags).exit_code == 0
    return tmp_path / "new" / "tiergate.yaml"


def test_init_leaves_a_business_that_runs_with_its_countrys_ways(run, business):
    (assistant,) = load(business).gateway.assistants.values()
    settings = assistant.settings
    assert (assistant.id, settings.name) == ("pena-bicis-1", 'Peña: "Bicis" #1')
    assert (settings.language, settings.currency, settings.timezone.key) == (
        "es",
        "UYU",
        "America/Montevideo",
    )
    assert business.with_name(".env").stat().st_mode & 0o777 == 0o600

    called = run("call", "-c", business, assistant.id, "repairs_status", '{"ticket": "A-100"}')
    assert json.loads(called.stdout)["data"] == {"status": "Ready to collect", "minutes_worked": 45}


def test_the_schema_that_init_leaves_accepts_its_config_and_catches_a_typo(business):
    schema = json.loads(business.with_name("tiergate.schema.json").read_text())
    jsonschema.validate(YAML(typ="safe").load(business), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(YAML(typ="safe").load(business.read_text().replace("roles:", "rols:")), schema)


@pytest.mark.parametrize(
    ("country", "city", "phone", "zone", "key"),
    [
        ("br", "são paulo", "(11) 95550-0100", "America/Sao_Paulo", "+5511955500100"),
        ("MX", "ciudad de méxico", "55 5550 0100", "America/Mexico_City", "+525555500100"),
        ("AR", "Buenos Aires", "11 5550-0100", "Buenos_Aires", "+5491155500100"),
    ],
)
def test_init_takes_answers_as_people_give_them(run, tmp_path, country, city, phone, zone, key):
    flags = ["init", tmp_path / "new", "--country", country, "--phone", phone, "--site", "pets.example.com/"]
    assert zone.rpartition("/")[2].replace("_", " ") in run(*flags, "--timezone", "Atlantis").output
    run(*flags, "--timezone", city)
    (assistant,) = load(tmp_path / "new" / "tiergate.yaml").gateway.assistants.values()
    settings = assistant.settings
    assert settings.timezone.key.endswith(zone)
    assert (settings.owners[0].phones, settings.widget.origins) == ((key,), ("https://pets.example.com",))


def test_init_takes_a_site_on_this_machine_to_have_no_certificate(run, tmp_path):
    run("init", tmp_path, "--site", "localhost:3000")
    assert 'origins: ["http://localhost:3000"]' in (tmp_path / "tiergate.yaml").read_text()


def test_init_overwrites_nothing_and_guesses_no_time_zone(run, business, tmp_path):
    before = business.read_text()
    assert run("init", business.parent).exit_code == 1
    assert business.read_text() == before
    assert "several time zones" in run("init", tmp_path / "other", "--country", "BR").output
    assert "country code is missing" in run("init", tmp_path / "other", "--phone", "555").output

    (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=mine")
    assert run("init", tmp_path).exit_code == 0
    assert re.fullmatch(
        r"ANTHROPIC_API_KEY=mine\nTIERGATE_SECRET=\w{64}\nWIDGET_SECRET=\w{64}\n",
        (tmp_path / ".env").read_text(),
    )


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["team_list", "{"], "invalid_arguments"),
        (["team_list", "[]"], "invalid_arguments"),
        (["nope"], "not_found"),
    ],
)
def test_call_prints_an_error_envelope_and_fails(run, write_config, arguments, code):
    called = run("call", "-c", write_config(), "shop", *arguments)
    assert (called.exit_code, json.loads(called.stdout)["error"]["code"]) == (1, code)


def test_call_uses_the_owners_own_rights_and_needs_no_confirmation(run, write_config):
    called = run(
        "call",
        "-c",
        write_config(scopes=["inventory:read"]),
        "shop",
        "team_add",
        '{"name":"M","role":"manager"}',
    )
    assert json.loads(called.stdout)["data"]["id"].startswith("mem_")


def test_call_suggests_the_name_that_was_meant(run, write_config):
    assert "did you mean `team_list`" in run("call", "-c", write_config(), "shop", "team_lst").stderr


def test_a_warning_is_shown_by_check_and_does_not_follow_every_command(run, write_config):
    config = write_config(floors={"team_list": "guest"})
    assert "can only be raised" in run("check", "-c", config).stderr
    assert run("call", "-c", config, "shop", "team_list").stderr == ""


@pytest.mark.parametrize(
    ("public_url", "is_warned"), [("http://localhost:8080", True), ("https://chat.example.com", False)]
)
def test_serve_warns_when_its_links_would_lead_to_another_port(write_config, public_url, is_warned):
    command = [*TIERGATE, "serve", "-c", write_config(top={"public_url": public_url}), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        port = server.stdout.readline().strip().rpartition(":")[2]
        server.terminate()
        assert (f"set it to http://localhost:{port}" in server.communicate()[1]) == is_warned


def test_a_mistake_in_a_sample_names_its_line(run, write_config):
    config = write_config()
    config.with_name("sample.yaml").write_text("steps: []\nquestons: []\n")
    assert "sample.yaml:2: questons: " in run("load-sample", "-c", config, "shop").stderr


def test_check_fails_with_the_line(run, write_config):
    assert run("check", "-c", write_config()).exit_code == 0
    checked = run("check", "-c", write_config(floors={"team_lsit": "owner"}))
    assert checked.exit_code == 1
    assert re.search(r"tiergate\.yaml:\d+: .*did you mean `team_list`", checked.stderr)


def test_audiences_says_who_sees_what_and_what_needs_a_yes(run, write_config):
    config = write_config(
        scopes=["knowledge_base:read", "team:*"], confirmations={"add": ["knowledge_search"]}
    )
    tools = json.loads(run("audiences", "-c", config, "--json").stdout)["shop"]
    assert list(tools) == ["guest", "contact", "staff", "owner"]
    assert tools["guest"] == tools["contact"] == ["handoff_request", "knowledge_search"]
    assert {"team_add", "team_remove"} <= set(tools["owner"]) - set(tools["staff"])

    report, confirmed = run("audiences", "-c", config).stdout.split("Needs a person's yes")
    assert re.search(r"team_add +team:write sets the floor owner", report)
    assert re.search(r"team_remove +destructive", confirmed)
    assert re.search(r"knowledge_search +the config adds it", confirmed)


class TestLockFile:
    @pytest.fixture
    def locked(self, run, business):
        business.write_text(
            business.read_text()
            + "    floors: {contacts_upsert: contact}\n    confirmations: {add: [repairs_status]}\n"
        )
        assert (
            run("audiences", "-c", business, "--write", business.with_name("audiences.lock")).exit_code == 0
        )
        return lambda: run("audiences", "-c", business, "--check", business.with_name("audiences.lock"))

    @pytest.mark.parametrize(
        ("file", "before", "after", "named"),
        [
            ("tiergate.yaml", "contacts_upsert: contact", "", "guest can now reach contacts_upsert"),
            (
                "tiergate.yaml",
                "add: [repairs_status]",
                "",
                "contact no longer needs the speaker's yes for repairs_status",
            ),
            (
                "tiergate.yaml",
                '"conversations:*"',
                '"repairs:*"',
                "receptionist now counts as staff for repairs_status",
            ),
            (
                "tools.py",
                'Floor("staff")',
                'Floor("contact")',
                "contact now gets `minutes_worked` from repairs_status",
            ),
            ("tools.py", "ticket: str", "ticket: str, everything: bool = False", "can now pass `everything`"),
        ],
    )
    def test_an_opening_fails_the_check_by_name_and_stops_serve(
        self, run, business, locked, file, before, after, named
    ):
        path = business.with_name(file)
        path.write_text(path.read_text().replace(before, after))
        assert (locked().exit_code, named in locked().stderr) == (1, True)
        assert named in run("serve", "-c", business, "--port", 0).stderr

    def test_serve_does_not_start_without_the_file_that_its_config_names(self, business):
        business.write_text(business.read_text() + "audiences_lock: access.lock\n")
        served = tiergate("serve", "-c", business, "--port", 0)
        assert (served.returncode, "access.lock: No such file" in served.stderr) == (1, True)

    def test_closing_passes_and_a_damaged_file_does_not(self, business, locked):
        business.write_text(business.read_text().replace("contacts_upsert: contact", '"*": staff'))
        assert locked().exit_code == 0
        business.with_name("audiences.lock").write_text("")
        assert locked().exit_code == 1


def test_chat_speaks_as_a_tier_and_confirms_by_code(write_config):
    config = write_config(scopes=["team:*"])
    as_guest = tiergate("chat", "-c", config, "shop", "--as", "guest", input="/team_list\n")
    assert "Tools: handoff_request." in as_guest.stdout
    assert "no such command" in as_guest.stdout

    command = [*TIERGATE, "chat", "-c", config, "shop", "--as", "owner"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as chat:
        print("/team_add name=Marta role=manager", file=chat.stdin, flush=True)
        code = next(line for line in chat.stdout if line.startswith("Type ")).split()[1]
        assert "Done: Add a team member" in chat.communicate(f"{code}\n")[0]


def test_help_loads_none_of_the_heavy_libraries():
    script = "import sys; from tiergate.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"sqlalchemy", "pydantic", "aiohttp", "anthropic", "mcp"} & set(loaded) == set()
