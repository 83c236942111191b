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


def test_the_demo_never_writes_into_a_folder_in_use(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert cli("demo", ".").code == 2
    assert [file.name for file in tmp_path.iterdir()] == ["mine.txt"]
