"""One text for two versions: `«old→new»` marks an edit, and `// here` the line that an alert belongs on."""

import re


def both(template):
    return [re.sub("«(.*?)→(.*?)»", rf"\{side}", template, flags=re.S) for side in (1, 2)]


def marked_lines(code):
    return [number for number, line in enumerate(code.splitlines(), 1) if "// here" in line]
