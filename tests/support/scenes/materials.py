"""Materials as people wire them. A set-up is given the nodes, and gives what feeds the output."""

import bpy
import numpy as np
from PIL import Image

from tests.support.scenes.props import add

RED, BLUE, SAND = (0.7, 0.05, 0.03, 1), (0.03, 0.1, 0.6, 1), (0.8, 0.6, 0.3, 1)
TRANSLATED, TILED, BAKED = {}, {}, {}


class Nodes:
    """`n.Mix(0.5, a, b, data_type="RGBA")` gives a new node's first output."""

    def __init__(self, tree, folder):
        self.tree, self.folder = tree, folder

    def __getattr__(self, kind):
        def make(*inputs, out=None, **settings):
            node = self.tree.nodes.new(f"ShaderNode{kind}")
            named = {key: settings.pop(key) for key in list(settings) if key[0].isupper()}
            for key, value in settings.items():
                setattr(node, key, value)
            for socket, value in zip(
                [it for it in node.inputs if it.enabled], inputs, strict=False
            ):
                self.feed(socket, value)
            for key, value in named.items():
                self.feed(node.inputs[key.replace("_", " ")], value)
            return node.outputs[out] if out else next(it for it in node.outputs if it.enabled)

        return make

    def feed(self, socket, value):
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def image(self, *vector, name="waves", is_data=False, **settings):
        y, x = np.mgrid[:64, :64] * np.pi / 32
        waves = np.dstack([np.sin(x), np.sin(y + 1), np.cos(x + y), np.sin(2 * x) * np.sin(y)])
        pixels = {
            "waves": 128 + 110 * waves,
            "normals": (128, 128, 240, 255) + waves * (60, 60, 0, 0),
        }
        picture = Image.fromarray(pixels[name].astype(np.uint8))
        has_alpha = settings.pop("has_alpha", False)
        path = self.folder / f"{name}-{is_data}-{has_alpha}.png"
        (picture if has_alpha else picture.convert("RGB")).save(path)
        image = bpy.data.images.load(str(path), check_existing=True)
        image.colorspace_settings.is_data = is_data
        return self.TexImage(*vector, image=image, **settings)

    def uv(self, scale=1, turn=0):
        return self.Mapping(self.TexCoord(out="UV"), (0.1, 0.2, 0), (0, 0, turn), (scale,) * 3)

    def noise(self, scale=2, space="Object"):
        return self.TexNoise(self.TexCoord(out=space), Scale=scale)

    def ramp(self, value, low=RED, high=SAND):
        colour = self.ValToRGB(value)
        for stop, at, shade in zip(
            colour.node.color_ramp.elements, (0.3, 0.7), (low, high), strict=True
        ):
            stop.position, stop.color = at, shade
        return colour

    def blend(self, share, a, b, kind="MIX"):
        return self.Mix(share, a, b, data_type="RGBA", blend_type=kind)

    def paint(self):
        return self.VertexColor(layer_name="Paint")

    def plain(self, colour=SAND, **others):
        return self.BsdfPrincipled(Base_Color=colour, **others)

    def group(self, wire):
        tree = bpy.data.node_groups.new("Finish", "ShaderNodeTree")
        tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        tree.links.new(wire(Nodes(tree, self.folder)), tree.nodes.new("NodeGroupOutput").inputs[0])
        return self.Group(node_tree=tree)


TRANSLATED |= {
    "diffuse": lambda n: n.BsdfDiffuse(RED),
    "diffuse image": lambda n: n.BsdfDiffuse(n.image()),
    "glossy": lambda n: n.BsdfAnisotropic(SAND, Roughness=0.4),
    "emission": lambda n: n.Emission(n.image(), 1.5),
    "veil": lambda n: n.MixShader(0.6, n.BsdfTransparent(), n.BsdfDiffuse(BLUE)),
    "varnish": lambda n: n.MixShader(0.1, n.BsdfDiffuse(RED), n.BsdfAnisotropic(Roughness=0.35)),
    "glowing paint": lambda n: n.AddShader(n.BsdfDiffuse(RED), n.Emission(BLUE, 0.5)),
    "tint": lambda n: n.plain(n.blend(0.8, n.image(), RED, "MULTIPLY")),
    "scaled UVs": lambda n: n.plain(n.image(n.uv(3, 0.4))),
    "vertex colour": lambda n: n.plain(n.blend(1, n.image(), n.paint(), "MULTIPLY")),
    "unlit vertex colour": lambda n: n.Emission(n.paint()),
    "group": lambda n: n.group(lambda m: m.plain(m.image(m.uv(2)), Roughness=0.3)),
    "cut-out": lambda n: n.MixShader(
        n.image(has_alpha=True, out="Alpha"), n.BsdfTransparent(), n.BsdfDiffuse(SAND)
    ),
}
TILED |= {
    "mixed towards red": lambda n: n.plain(n.blend(0.6, n.image(n.uv(3)), RED)),
    "hue": lambda n: n.plain(n.HueSaturation(Hue=0.2, Color=n.image(n.uv(4, 0.5)))),
    "inverted gloss": lambda n: n.plain(Roughness=n.Invert(Color=n.image(n.uv(2), is_data=True))),
    "two scales": lambda n: n.plain(n.blend(0.5, n.image(n.uv(2)), n.image(n.uv(4)), "OVERLAY")),
    "bump image": lambda n: n.plain(
        Normal=n.Bump(Distance=0.08, Height=n.image(n.uv(3), is_data=True))
    ),
    "pixel art": lambda n: n.plain(
        n.HueSaturation(Hue=0.2, Color=n.image(n.uv(0.06), interpolation="Closest"))
    ),
    "property": lambda n: n.plain(n.Attribute(attribute_type="OBJECT", attribute_name="tint")),
    "random colour": lambda n: n.BsdfDiffuse(n.ramp(n.ObjectInfo(out="Random"), BLUE)),
}
BAKED |= {
    "noise ramp": lambda n: n.plain(n.ramp(n.noise())),
    "generated": lambda n: n.plain(n.ramp(n.noise(4, "Generated"))),
    "bricks": lambda n: n.plain(n.TexBrick(n.uv(), RED, SAND, Scale=3)),
    "painted blend": lambda n: n.plain(n.blend(n.paint(), n.image(n.uv(2)), BLUE)),
    "box projection": lambda n: n.plain(
        n.image(n.TexCoord(out="Object"), projection="BOX", projection_blend=0.2)
    ),
    "bump": lambda n: n.plain(Normal=n.Bump(Distance=0.1, Height=n.noise(3))),
    "rust": lambda n: n.MixShader(
        n.MapRange(n.noise(), 0.48, 0.52), n.plain(RED), n.plain(Metallic=1, Roughness=0.4)
    ),
    "Fresnel varnish": lambda n: n.MixShader(
        n.Fresnel(1.7), n.BsdfDiffuse(n.ramp(n.noise())), n.BsdfAnisotropic((1, 1, 1, 1), 0.3)
    ),
    "lava": lambda n: n.plain(BLUE, Emission_Color=n.ramp(n.noise()), Emission_Strength=1.6),
    "holes": lambda n: n.plain(Alpha=n.Math(n.noise(1), 0.45, operation="GREATER_THAN")),
    "height in the world": lambda n: n.plain(
        n.ramp(n.SeparateXYZ(n.NewGeometry(out="Position"), out="Z"))
    ),
    "noise under a normal map": lambda n: n.plain(
        n.ramp(n.noise()), Normal=n.NormalMap(Color=n.image(n.uv(2), name="normals", is_data=True))
    ),
}
SET_UPS = TRANSLATED | TILED | BAKED


def wired(obj, name, wire, folder):
    material = bpy.data.materials.new(name)
    tree = material.node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    tree.links.new(wire(Nodes(tree, folder)), tree.nodes["Material Output"].inputs["Surface"])
    obj.data.materials.append(material)
    return material


def sample(name, wire, folder, location=(0, 0, 0), kind="uv_sphere"):
    """A smooth ball or a box, with UVs and vertex colours."""
    obj = add(kind, name, location)
    if kind == "uv_sphere":
        obj.data.shade_smooth()
    points = np.array([it.co for it in obj.data.vertices])
    colours = np.c_[points * 0.45 + 0.5, np.ones(len(points))]
    layer = obj.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    layer.data.foreach_set("color", colours.ravel())
    wired(obj, name, wire, folder)
    obj["tint"] = BLUE
    return obj
