from click.testing import CliRunner

from assistants.capabilities.imports import importers_of, load
from tiergate.cli import main


def run_import(config, kind, path, *flags, **options):
    arguments = ["import", "-c", str(config), "shop", kind, str(path), *flags]
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


async def loaded(shop, kind, data):
    importer = importers_of(shop.assistant)[kind]
    report = await load(shop.assistant, importer, data.encode() if isinstance(data, str) else data, {})
    assert [each.message.en for each in report.problems] == []
    return report
