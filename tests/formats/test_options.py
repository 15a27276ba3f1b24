import json

import pytest

from duelist import Study
from duelist.errors import DuelistError
from duelist.evidence.tallies import MAX_OPTIONS
from duelist.formats.options import Option, read_cases, read_options
from tests.formats.helpers import SAVED_OTHERWISE, workbook

TABLE = "name,text\nCafé,Be brief\n007,Spy\nNA,Explain\n"
EXPECTED = (Option("Café", "Be brief"), Option("007", "Spy"), Option("NA", "Explain"))


def names(path):
    return [option.name for option in read_options(path)]


def test_each_line_of_a_text_file_is_one_option(save):
    path = save('\ufeffRed, white\r\n\r\n  "Blue"; green \r\n# 1, too', "options.txt")
    assert names(path) == ["Red, white", '"Blue"; green', "# 1, too"]


@pytest.mark.parametrize("change", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_a_table_saved_otherwise(save, change):
    assert read_options(save(change(TABLE))) == EXPECTED


@pytest.mark.parametrize(
    ("heading", "options"),
    [
        ([], ["gpt-4o", "claude", "llama"]),
        ([], ["A", "B"]),
        ([], ["Model A", "Model B"]),
        ([], ["Be brief.", "Why not think first?"]),
        (["Model name"], ["gpt-4o", "claude"]),
    ],
)
def test_one_column_needs_no_known_header_where_its_first_cell_is_plain(save, heading, options):
    assert names(save("\n".join(heading + options))) == options


def test_a_fence_round_a_list_is_not_an_option(save):
    assert names(save("```text\na\nb\n```\n", "o.txt")) == ["a", "b"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_breaks_in_a_text_stay_as_a_stored_study_has_them(save, ending):
    texts = [f"one\r\ntwo\rthree\n{n}" for n in range(5000)]
    path = save(ending.join(["name,text", *(f'{n}, "{text}" ' for n, text in enumerate(texts))]))
    assert [each.text for each in read_options(path)] == [each["text"] for each in read_cases(path)] == texts
    assert read_cases(save("one\rtwo\r\nthree\r\n", "in/a.txt").parent) == ("one\rtwo\nthree",)


@pytest.mark.parametrize(
    ("name", "text", "stored"),
    [("c.json", '["😀 \\ud83d"]', "😀 \ud83d"), ("c.csv", "ask\n😀\x1fwhy\n", {"ask": "😀\x1fwhy"})],
    ids=["cut emoji", "separator"],
)
def test_cases_that_were_stored_unmended_are_not_taken_for_edited(save, tmp_path, name, text, stored):
    Study(["x", "y"], cases=[stored], storage=tmp_path / "s").close()
    Study(["x", "y"], cases=read_cases(save(text, name)), storage=tmp_path / "s").close()
    with pytest.raises(DuelistError, match="different cases"):
        Study(["x", "y"], cases=read_cases(save(text.replace("😀", "😁"), name)), storage=tmp_path / "s")


def test_workbooks_and_json(save, tmp_path):
    rows = [line.split(",") for line in TABLE.splitlines()]
    assert read_options(workbook(tmp_path / "o.xlsx", rows)) == EXPECTED
    assert read_options(save(json.dumps([{"name": n, "text": t} for n, t in rows[1:]]), "o.json")) == EXPECTED
    assert names(save('["name", "b", "c, d"]', "o.json")) == ["name", "b", "c, d"]


def test_a_folder_of_texts_and_media(save, tmp_path):
    for name, content in [
        ("b.png", b"\x89PNG"),
        ("a.md", "one\r\ntwo\n"),
        ("c.wav", b"RIFF"),
        (".DS_Store", ""),
    ]:
        save(content, name)
    assert [
        (each.name, each.text, each.media_type and each.media_type[:5]) for each in read_options(tmp_path)
    ] == [
        ("a.md", "one\ntwo", None),
        ("b.png", None, "image"),
        ("c.wav", None, "audio"),
    ]
    assert read_cases(tmp_path) == ("one\ntwo", str(tmp_path / "b.png"), str(tmp_path / "c.wav"))


def test_paths_in_a_table_start_from_its_folder(save):
    picture, _ = save(b"\x89PNG", "in/a.png"), save("Hello", "in/b.txt")
    first, second = read_options(save("name,file\nA,a.png\nB,b.txt\n", "in/options.csv"))
    assert (first, second.text) == (Option("A", None, picture), "Hello")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("a\nb\n\na\n", "o.txt", "line 4: 'a' is a duplicate of line 1"),
        ("name\na\nb\na\n", "o.csv", "row 4: 'a' is a duplicate of row 2"),
        ("a\n", "o.txt", "from 2 to"),
        ("\n".join(map(str, range(MAX_OPTIONS + 1))), "o.txt", "too many"),
        ("codec,kind\nopus,audio\nav1,video\nvp9,video\n", "o.csv", "no column is headed"),
        ("fruit\napple\npear\n", "o.csv", "row 1: 'fruit' could be a heading or an option"),
        ("Column1\ngpt-4\nllama-3\n", "o.csv", "could be a heading"),
        ("Top 10 models\ngpt-4\nllama-3\n", "o.csv", "could be a heading"),
        ("name\nred\nwhite, blue\ngreen\n", "o.csv", "row 3: it has 2 cells"),
        ("name,path\na,a.png\n", "o.csv", "row 2: there is no file 'a.png'"),
        ("a\nb\n".encode("utf-16"), "o.txt", "not UTF-8"),
        ("a\nCafé\n".encode("cp1252"), "o.txt", "line 2: the encoding is not UTF-8"),
    ],
    ids=range(12),
)
def test_faults_are_named(save, content, name, message):
    with pytest.raises(DuelistError, match=message):
        read_options(save(content, name))


@pytest.mark.parametrize(
    ("content", "name", "cases"),
    [
        ("one, two\n\none, two\n", "c.txt", ("one, two", "one, two")),
        ("id,ask\n007,Why?\n8,\n", "c.csv", ({"id": "007", "ask": "Why?"}, {"id": "8", "ask": ""})),
        ('{"n": 1}\n\n[2]\n"three"\n', "c.jsonl", ({"n": 1}, [2], "three")),
        ("[[1, 2]]\n", "c.json", ([1, 2],)),
        ('[\n{"n": 1},\n2\n]', "c.json", ({"n": 1}, 2)),
    ],
)
def test_cases(save, content, name, cases):
    assert read_cases(save(content, name)) == cases


def test_a_lone_list_in_json_lines_is_not_taken_for_one_case(save):
    with pytest.raises(DuelistError, match="the cases or a single case"):
        read_cases(save('[{"n": 1}, {"n": 2}]\n', "c.jsonl"))


def test_a_broken_case_is_named(save):
    with pytest.raises(DuelistError, match="line 3: it is not valid JSON"):
        read_cases(save('{"n": 1}\n\n{"n": \n', "c.jsonl"))


def test_a_split_case_is_not_taken_for_the_header(save):
    with pytest.raises(DuelistError, match="row 2: it is wider"):
        read_cases(save("prompt\nHello; world\nBye; now\n"))


def test_an_empty_path_is_not_the_current_folder():
    with pytest.raises(DuelistError, match="path is empty"):
        read_options("")


@pytest.mark.parametrize("name", ["trial.study", "trial", "trial.txt", "trial.png"])
def test_a_study_in_the_folder_is_neither_an_option_nor_a_case(save, tmp_path, name):
    save("x" * 512, "a.txt")
    save("b", "my-journal")
    with Study(["x", "y"], storage=tmp_path / name) as study:
        study.tell(study.ask(), "x")
        assert (names(tmp_path), read_cases(tmp_path)) == (["a.txt", "my-journal"], ("x" * 512, "b"))
    assert names(tmp_path) == ["a.txt", "my-journal"]
