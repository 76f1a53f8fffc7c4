"""Reading and writing YAML 1.2, as plain data only."""

import io
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from affela_assets.core.errors import InputError

MAX_VALUES = 1_000_000


def load_yaml(text: bytes | str) -> Any:
    """The text's content. Aliases that would repeat it past `MAX_VALUES` values are refused."""
    yaml = YAML(typ="safe", pure=True)
    try:
        if (root := yaml.compose(text)) is None:
            return None
        if _values(root, {}) > MAX_VALUES:
            raise InputError(f"its aliases expand to more than the limit of {MAX_VALUES:,} values")
        return yaml.constructor.construct_document(root)
    except YAMLError as error:
        raise InputError(f"not valid YAML: {error}") from None
    except RecursionError:
        raise InputError("not valid YAML: it nests too deeply, or contains itself") from None


def _values(node: Node, counted: dict[int, int]) -> int:
    if id(node) not in counted:
        children = node.value if isinstance(node, SequenceNode) else []
        if isinstance(node, MappingNode):
            children = [side for pair in node.value for side in pair]
        counted[id(node)] = 1 + sum(_values(child, counted) for child in children)
    return counted[id(node)]


def dump_yaml(content: Any) -> str:
    """Block style, with keys in the order given."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = False
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(content, text)
    return text.getvalue()
