"""Keep the Japanese edition current, and build it. See docs/translation.md."""

import sys
from argparse import ArgumentParser

from tools.japanese import blocks, edition, outputs

BUILD = edition.ROOT / "_build"


def main() -> None:
    named = {page.stem: page for page in blocks.pages()}
    parser = ArgumentParser(prog="python -m tools.japanese", description=__doc__)
    add = parser.add_subparsers(dest="command", required=True).add_parser
    todo = add("todo", help="print the English of each block that needs work")
    todo.add_argument("page", nargs="?", choices=named)
    accept = add("accept", help="mark blocks as current: those named, or all of a page")
    accept.add_argument("page", choices=named)
    accept.add_argument("blocks", nargs="*")
    refresh = add("refresh", help="run a chapter with its Japanese labels")
    refresh.add_argument("page", choices=[n for n in named if named[n].suffix != ".md"])
    add("project", help="write the Japanese book's sources to _build/ja")
    add("join", help="put its built site in _build/html/ja, and link the twins")
    add("notebooks", help="write the notebooks that notebooks-ja does not have yet")
    arguments = parser.parse_args()

    match arguments.command:
        case "todo":
            for page in [named[arguments.page]] if arguments.page else named.values():
                source = blocks.english(page)
                for name, reason in blocks.problems(page):
                    print(f"{page.stem}: {reason}\n<!-- block {name} -->")
                    print(source.get(name, ""), end="\n\n")
        case "accept":
            page = named[arguments.page]
            blocks.accept(page, arguments.blocks or list(blocks.translations(page)))
        case "refresh":
            outputs.refresh(named[arguments.page])
        case "project":
            edition.write_project(BUILD / "ja")
        case "join":
            edition.join_sites(BUILD / "html", BUILD / "ja/_build/html")
        case "notebooks":  # a reader may have changed the ones that are there
            edition.write_pages(edition.ROOT / "notebooks-ja", overwrite=False)


try:
    main()
except ValueError as error:
    sys.exit(str(error))
