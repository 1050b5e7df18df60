"""The docs stay true: their commands run and print what they show, and their links and options exist.

A `sh` block is run. A `console` block is run and compared, with `...` for any text. `pycon` is a doctest.
A `shell` or `powershell` block installs something or needs a cluster, and is not run here.
"""

import doctest
import re
import shlex
import shutil

import pytest
import typer
from support import ROOT, shell

from pca_cli.cli.app import make_app

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "examples" / "README.md", *sorted(DOCS.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", read(page), re.MULTILINE | re.DOTALL)


@each_page
def test_commands_do_what_the_page_says(page):
    shutil.copytree(ROOT / "data", "data")
    names = {}
    for language, text in blocks(page):
        assert language in ("sh", "console", "pycon", "shell", "powershell", "text", "r")
        if language == "sh":
            shell(text)
        elif language == "console":
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                done = shell(f"exec 2>&1; {command}", check=not re.search("^Error: |WRONG", expected, re.MULTILINE))
                assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), done.stdout
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed
            names = test.globs


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", read(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@each_page
def test_the_options_that_are_named_exist(page):
    root = typer.main.get_command(make_app())
    commands = [root, *root.commands.values()]
    known = {name for command in commands for p in command.params for name in (*p.opts, *p.secondary_opts)}
    assert set(re.findall(r"`(--[a-z][a-z0-9-]*)", read(page))) <= known | {"--help"}


def test_the_reference_is_what_the_program_says():
    made = shell(f"python {shlex.quote(str(DOCS / 'scripts' / 'commands.py'))}").stdout
    assert made == read(DOCS / "commands.md"), "run: python docs/scripts/commands.py > docs/commands.md"


def test_the_readme_lists_every_page():
    assert {page.name for page in DOCS.glob("*.md")} <= set(re.findall(r"docs/([\w-]+\.md)", read(ROOT / "README.md")))
