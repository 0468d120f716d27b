# SPDX-License-Identifier: Apache-2.0
"""Fails if a function in Doxygen's XML has no doc comment. Doxygen's own warning cannot be limited
to functions.

usage: undocumented.py FOLDER
"""

import sys
from pathlib import Path
from xml.etree import ElementTree


def is_documented(function: ElementTree.Element) -> bool:
    return any(text.strip() for part in ("briefdescription", "detaileddescription")
               for description in function.iterfind(part) for text in description.itertext())


def problems_in(folder: Path) -> list[str]:
    functions = [function for path in sorted(folder.glob("*_8h.xml")) for function in
                 ElementTree.parse(path).iterfind(".//memberdef[@kind='function']")]
    if not functions:
        return [f"{folder} describes no function"]
    return [f"{place.get('file')}:{place.get('line')}: "
            f"{function.findtext('name')} has no doc comment"
            for function in functions if not is_documented(function)
            for place in function.iterfind("location")]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit("\n".join(problems_in(Path(sys.argv[1]))) or 0)
