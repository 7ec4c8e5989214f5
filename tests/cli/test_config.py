import pytest

from tiergate.config import ConfigError, load

GOOD = """\
secret: ${SECRET}
assistants:
  shop:
    name: Bicis del Sur
    country: NO
    scopes:
      - inventory:read
      - team:*
    floors: {inventory_search: contact}
    roles:
      clerk: {tier: staff, scopes: ["team:read"]}
    owners:
      - {name: Begoña, phones: [+5491155500100], site_id: 007}
    widget: {identity_secret: "${WIDGET}"}
"""
ENV = f"SECRET={'s' * 32}\nWIDGET={'w' * 32}\n"


@pytest.fixture
def config(tmp_path):
    def write(text=GOOD, encoding="utf-8", env=ENV):
        (tmp_path / ".env").write_bytes(env.encode("utf-8-sig"))
        (tmp_path / "tiergate.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "tiergate.yaml"

    return write


@pytest.mark.parametrize(
    ("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")]
)
def test_values_are_read_as_they_were_typed_however_the_file_was_saved(config, newline, encoding):
    path = config(GOOD.replace("\n", newline), encoding, ENV.replace("\n", newline))
    gateway = load(path).gateway
    settings = gateway.assistants["shop"].settings
    (owner,) = settings.owners
    assert (settings.country, owner.name, owner.phones, owner.site_id) == (
        "NO",
        "Begoña",
        ("+5491155500100",),
        "007",
    )
    assert gateway.settings.secret.get_secret_value() == "s" * 32
    assert gateway.settings.database_url.database == str(path.parent / "tiergate.db")


@pytest.mark.parametrize(
    ("right", "wrong", "line", "fix"),
    [
        ("floors:", "flors:", 9, "did you mean `floors`?"),
        ("inventory_search:", "inventory_serch:", 9, "did you mean `inventory_search`?"),
        (": contact}", ": customer}", 9, "use 'guest', 'contact', 'staff' or 'owner'"),
        (": contact}", ": }", 9, "use 'guest'"),
        ("- team:*", "- taem:*", 8, "did you mean `team:*`?"),
        ('"team:read"', '"team:reed"', 11, "did you mean `team:read`?"),
        ('["team:read"]', "", 11, "list the scopes"),
        ("tier: staff", "tier: owner", 11, "`staff` at most"),
        ("clerk:", "owner:", 11, "name of a tier"),
        ("+5491155500100", "11 5550 0100", 13, "country code is missing"),
        ("    name: Bicis del Sur\n", "", 3, "shop.name: this key is required"),
        ("${WIDGET}", "${WIDGIT}", 14, "set WIDGIT in the environment"),
        ("${WIDGET}", "short", 14, "at least 32 random characters"),
        ("${WIDGET}", "${SECRET}", 14, "the gateway's own secret"),
        ("country: NO", "timezone: Mars/Olympus", 5, "such as America/Mexico_City"),
        ("country: NO", "floors: {}", 9, "already on line 5"),
        ("- team:*", "- *", 8, "put quotes round"),
        ("    country", "\tcountry", 5, "Indent with spaces"),
        ("country: NO", "capabilities: [nowhere.py]", 5, "no Python file"),
        ("country: NO", "confirmations: {add: [team_ad]}", 5, "did you mean `team_add`?"),
        ("country: NO", "limits: &a {steps: *a}", 5, "nested 32 deep"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_fix(config, right, wrong, line, fix):
    path = config(GOOD.replace(right, wrong))
    with pytest.raises(ConfigError) as raised:
        load(path)
    assert str(raised.value).startswith(f"{path}:{line}: ")
    assert fix in str(raised.value)
    assert "s" * 32 not in str(raised.value)


def test_a_file_in_a_windows_code_page_is_named_and_not_misread(config):
    with pytest.raises(ConfigError, match=r":13: .*save the file as UTF-8"):
        load(config(encoding="cp1252"))


def test_two_assistants_cannot_share_an_identity_secret(config):
    with pytest.raises(ConfigError, match=r"other\.widget\.identity_secret: `shop` has the same one"):
        load(config(GOOD.replace("  shop:", "  shop: &shop") + "  other: {<<: *shop, name: Other}\n"))


def test_a_floor_that_would_lower_is_reported_and_does_nothing(config):
    gateway, warnings = load(config(GOOD.replace("inventory_search: contact", "team_list: guest")))
    assistant = gateway.assistants["shop"]
    assert assistant.policy.floor(assistant.capabilities["team_list"].rule) == "owner"
    assert "can only be raised" in warnings[0]


@pytest.mark.parametrize(
    ("source", "fix"),
    [
        (
            "@query()\ndef a_b(x) -> int:\n  'Doc.'",
            "tools.py:3: TypeError: a_b: add a type annotation for `x`",
        ),
        ("@query()\ndef a_b() -> int: ...", "add a docstring"),
        ("@query(scopes='a:b')\ndef a_b() -> int:\n  'Doc.'", "write scopes as a list"),
        ("@query(min_audience='gest')\ndef a_b() -> int:\n  'Doc.'", "'gest' is not a valid Tier"),
        ("@query(min_audiance='owner')\ndef a_b() -> int:\n  'Doc.'", "min_audiance"),
        ("@command(risk='high')\ndef a_b() -> int:\n  'Doc.'", "risk is one of"),
        ("@command(lock='id')\ndef a_b() -> int:\n  'Doc.'", "names none of its parameters"),
        ("@query()\nasync def a_b(db: Db) -> int:\n  'Doc.'", "plain `def`"),
        (
            "@query(min_audience='contact')\ndef a_b(contact_id: str) -> int:\n  'Doc.'",
            "take `contact: Contact`",
        ),
        ("@query()\ndef a_b() -> threading.Thread:\n  'Doc.'", "its types make no schema"),
        ("def broken(:", "tools.py:3: SyntaxError"),
    ],
)
def test_a_mistake_in_a_capability_names_its_own_line(config, tmp_path, source, fix):
    (tmp_path / "tools.py").write_text(
        f"import threading\nfrom tiergate import Db, command, query\n{source}\n"
    )
    with pytest.raises(ConfigError) as raised:
        load(config(GOOD.replace("country: NO", "capabilities: [tools.py]")))
    assert fix in str(raised.value)


def test_a_file_of_capabilities_that_cannot_be_read_is_named(config, tmp_path, monkeypatch):
    def refuse(loader, path):
        raise PermissionError("Permission denied")  # A mode would not stop root, who may be running this.

    (tmp_path / "tools.py").touch()
    path = config(GOOD.replace("country: NO", "capabilities: [tools.py]"))
    monkeypatch.setattr("importlib.machinery.SourceFileLoader.get_data", refuse)
    with pytest.raises(ConfigError, match=r"tools\.py: PermissionError"):
        load(path)
