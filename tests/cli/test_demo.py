import subprocess
import sys


def test_the_demo_passes_the_sound_answer_flags_the_invented_figure_and_catches_the_edit(cli):
    outcome = cli("demo", "here", "--json")
    sound, invented = outcome.json["answers"]
    assert (outcome.code, sound["standing"], invented["standing"]) == (0, "consistent", "not-sure")
    assert [reason["values"] for reason in invented["reasons"]] == [["52 minutes"]]
    key = outcome.json["vkey"]
    assert [cli("replay", f"here/{name}", "--key", key).code for name in ("ledger", "export", "altered")] == [
        0,
        0,
        1,
    ]


def test_the_demo_ends_with_the_path_of_its_report_and_needs_no_extra(tmp_path):
    extras = [
        "fastapi",
        "httpx",
        "lxml",
        "markdown_it",
        "mcp",
        "opentelemetry",
        "psycopg",
        "pypdf",
        "uvicorn",
    ]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({extras}));"
        "from ledger.cli.main import main; sys.exit(main(['demo', 'here']))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    page = (tmp_path / done.stdout.splitlines()[-1]).read_text(encoding="utf-8")
    assert 'data-audit="passed"' in page and "52 minutes" in page


def test_the_demo_never_writes_into_a_folder_in_use(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert cli("demo", ".").code == 2
    assert [file.name for file in tmp_path.iterdir()] == ["mine.txt"]
