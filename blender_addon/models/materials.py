"""What glTF will lose of a material."""

from collections.abc import Iterator

from .digests import MaterialFacts, image_path, is_missing

# The nodes that Blender's exporter can follow, at least in their usual arrangements.
_UNDERSTOOD = frozenset(
    """ADD_SHADER ATTRIBUTE BACKGROUND BSDF_PRINCIPLED BSDF_TRANSPARENT COMBXYZ EMISSION GROUP
    GROUP_OUTPUT GROUP_INPUT LIGHT_PATH MAPPING MATH MIX MIX_RGB MIX_SHADER NORMAL_MAP
    OUTPUT_MATERIAL REROUTE RGB SEPARATE_COLOR SEPXYZ TANGENT TEX_COORD TEX_IMAGE UVMAP VALUE
    VECT_MATH VERTEX_COLOR VOLUME_ABSORPTION""".split()  # noqa: SIM905
)


def material_faults(name: str, facts: MaterialFacts) -> Iterator[tuple[str, str]]:
    """The cause and the cure of each."""
    nodes = [node for node in facts.nodes if not node.mute]
    lost = {node.bl_label for node in nodes if node.type not in _UNDERSTOOD}
    for node in nodes:
        if node.type == "TEX_COORD":
            used = (socket.name for socket in node.outputs if socket.is_linked)
            lost |= {f"{space} coordinates" for space in used if space != "UV"}
        elif node.type == "TEX_IMAGE" and node.projection != "FLAT":
            lost.add(f"{node.projection.title()} projection")
    if lost:
        yield (
            f'glTF will lose part of the material "{name}": {", ".join(sorted(lost))}',
            "Bake it to an image, and feed that to a Principled BSDF",
        )
    images = {node.image for node in nodes if node.type == "TEX_IMAGE" and node.image}
    for image in sorted(images, key=lambda image: image.name):
        if is_missing(image):
            yield (
                f'The texture "{image.name}" of "{name}" is missing from {image_path(image)}',
                "Use File > External Data > Find Missing Files",
            )
