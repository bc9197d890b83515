"""For the API reference: show each docstring's `>>>` example as a block of code."""

import re

import griffe


class FenceExamples(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = re.sub(
                r"(?m)^>>>.*(\n.+)*", "```\n\\g<0>\n```", obj.docstring.value
            )

    def on_package(self, *, pkg, **_):
        for name in ("bool", "float", "int"):  # in an annotation these are Python's, not dtypes
            pkg.del_member(name)
