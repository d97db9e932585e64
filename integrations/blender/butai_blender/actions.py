"""Which actions are an armature's, whether or not this Blender's actions have slots."""

import re
from typing import Any

import bpy

_BONE = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')


def channels(action: Any) -> list[tuple[Any, list[str]]]:
    """Each slot, with the paths that it has curves for. Before 4.4 there is one, which is None."""
    if not getattr(action, "layers", None):
        return [(None, [curve.data_path for curve in getattr(action, "fcurves", ())])]
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [(bag.slot, [curve.data_path for curve in bag.fcurves]) for bag in bags]


def used_by(block: Any) -> list[Any]:
    """Its action, and those of its strips."""
    animation = block.animation_data
    strips = (strip for track in animation.nla_tracks for strip in track.strips) if animation else ()
    return [action for action in (animation and animation.action, *(strip.action for strip in strips)) if action]


def slot_for(armature: Any, action: Any) -> tuple[Any, list[str]] | None:
    """The channels that move the armature. An action that it does not use must name only bones that it has."""
    animation, is_used, fitting = armature.animation_data, action in used_by(armature), []
    for slot, paths in channels(action):
        if animation and animation.action == action and slot == getattr(animation, "action_slot", None):
            return slot, paths
        bones = {bpy.utils.unescape_identifier(found[1]) for found in map(_BONE.match, paths) if found}
        if (any if is_used else all)(bone in armature.data.bones for bone in bones) and bones:
            fitting.append((slot, paths))
    own = (it for it in fitting if it[0] is not None and it[0].name_display == armature.name)
    return next(own, fitting[0] if fitting else None)


def play(block: Any, action: Any, slot: Any = None) -> None:
    """Has just this action move the block, or nothing."""
    animation = block.animation_data or block.animation_data_create()
    animation.use_tweak_mode = animation.use_nla = False
    animation.action, animation.action_influence, animation.action_blend_type = action, 1.0, "REPLACE"
    if slot is not None:
        animation.action_slot = slot
