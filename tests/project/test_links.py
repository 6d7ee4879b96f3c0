"""The manual's links resolve."""

import re


def list_links(page):
    return [link for link in re.findall(r"\]\(([^) ]+)\)", page.read_text()) if "://" not in link]


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve(root):
    for page in [root / "README.md", *root.glob("docs/**/*.md")]:
        for link in list_links(page):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), f"{page}: {link}"
            assert not anchor or anchor in list_anchors(target), f"{page}: {link}"


def test_the_readme_lists_every_page(root):
    listed = set(list_links(root / "README.md"))
    assert {f"docs/{page.name}" for page in root.glob("docs/*.md")} <= listed
