"""Each type of node: its function sets, and its attributes with their defaults, in the units of Maya's interface."""

from .matrices import IDENTITY
from .polygons import Polygons

ZERO, ONE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
ANGLES = {"rotateUV", "rotateFrame", "coneAngle", "penumbraAngle"}

DAG = {"visibility": True, "intermediateObject": False, "drawOverride": None, "worldMatrix": None}
TRANSFORM = {
    **DAG,
    **dict.fromkeys(("translate", "rotate", "shear", "rotatePivot", "scalePivot"), ZERO),
    "scale": ONE,
    "inheritsTransform": True,
    "offsetParentMatrix": IDENTITY,
}
LIGHT = {**DAG, "color": ONE, "intensity": 1.0, "decayRate": 0}
LAMBERT = {
    "color": (0.5, 0.5, 0.5),
    "diffuse": 0.8,
    "transparency": ZERO,
    "incandescence": ZERO,
    "normalCamera": ONE,
    "outColor": ZERO,
}
PHYSICAL = {"baseColor": (0.8, 0.8, 0.8), "emissionColor": ONE, "normalCamera": ONE, "outColor": ZERO}
CAMERA = {"focalLength": 35.0, "orthographic": False, "orthographicWidth": 10.0, "nearClipPlane": 0.1}

TYPES = {
    "world": ("kDagNode kWorld", DAG),
    "transform": ("kDagNode kTransform", TRANSFORM),
    "joint": ("kDagNode kTransform kJoint", TRANSFORM),
    "ikHandle": ("kDagNode kTransform kIkHandle", {**TRANSFORM, "startJoint": None}),
    "manipulator": ("kDagNode kTransform kManipulator3D", TRANSFORM),
    "groundPlane": ("kDagNode kShape kGroundPlane", DAG),
    "locator": ("kDagNode kShape", DAG),
    "nurbsSurface": ("kDagNode kShape kNurbsSurface", DAG),
    "mesh": (
        "kDagNode kShape kMesh",
        {
            **DAG,
            **dict.fromkeys(("outMesh", "worldMesh", "instObjGroups")),
            "inMesh": Polygons(),
            "pnts": (),
            "doubleSided": True,
            "uvSet": (),
            "objectGrpCompList": (),
        },
    ),
    "camera": ("kDagNode kShape kCamera", {**DAG, **CAMERA, "farClipPlane": 10000.0}),
    "pointLight": ("kDagNode kShape kLight kPointLight", LIGHT),
    "spotLight": ("kDagNode kShape kLight kSpotLight", {**LIGHT, "coneAngle": 40.0, "penumbraAngle": 0.0}),
    "directionalLight": ("kDagNode kShape kLight kDirectionalLight", LIGHT),
    "areaLight": ("kDagNode kShape kLight kAreaLight", LIGHT),
    "volumeLight": ("kDagNode kShape kLight kPointLight kVolumeLight", LIGHT),
    "ambientLight": ("kDagNode kShape kLight kAmbientLight", LIGHT),
    "polyCube": ("", {"width": 1.0, "output": None}),
    "polyUnite": ("", {"inputPoly": None, "output": None}),
    "cluster": ("kGeometryFilt", {"input": Polygons(), "matrix": IDENTITY, "envelope": 1.0, "outputGeometry": None}),
    "skinCluster": (
        "kGeometryFilt kSkinClusterFilter",
        {
            **dict.fromkeys(("outputGeometry", "matrix", "bindPreMatrix", "weightList")),
            "input": Polygons(),
            "geomMatrix": IDENTITY,
            "skinningMethod": 0,
        },
    ),
    "time": ("kTime", {"outTime": None}),
    "animCurveTL": ("kAnimCurve", {"keyTimeValue": (), "output": None}),
    "addDoubleLinear": ("", {"input1": 0.0, "input2": 0.0, "output": None}),
    "displayLayer": ("kDisplayLayer", {"visibility": True, "drawInfo": None}),
    "network": ("kAffect", {}),
    "objectSet": ("kSet", {"dagSetMembers": None}),
    "shadingEngine": (
        "kSet kShadingEngine",
        {"dagSetMembers": None, "surfaceShader": ZERO, "displacementShader": None},
    ),
    "lambert": ("", LAMBERT),
    "blinn": ("", {**LAMBERT, "eccentricity": 0.3}),
    "phong": ("", {**LAMBERT, "cosinePower": 20.0}),
    "surfaceShader": ("", {"outColor": ZERO, "outTransparency": ZERO}),
    "rampShader": ("", {"outColor": ZERO}),
    "standardSurface": (
        "",
        {
            **PHYSICAL,
            **dict.fromkeys(("metalness", "emission", "transmission", "coat"), 0.0),
            "base": 1.0,
            "specularRoughness": 0.4,
            "opacity": ONE,
        },
    ),
    "openPBRSurface": (
        "",
        {
            **PHYSICAL,
            **dict.fromkeys(("baseMetalness", "emissionLuminance", "transmissionWeight"), 0.0),
            "baseWeight": 1.0,
            "specularRoughness": 0.3,
            "geometryOpacity": 1.0,
        },
    ),
    "uvChooser": ("kUvChooser", {"uvSets": None, "outUv": (0.0, 0.0)}),
    "checker": ("", {"outColor": ZERO}),
    "bump2d": ("kBump", {"bumpValue": 0.0, "bumpInterp": 0, "bumpDepth": 1.0, "outNormal": ONE}),
    "file": (
        "kFileTexture",
        {
            **dict.fromkeys(("uvTilingMode", "frameExtension", "frameOffset"), 0),
            "fileTextureName": "",
            "colorSpace": "sRGB",
            "colorGain": ONE,
            "colorOffset": ZERO,
            "filterType": 3,
            "useFrameExtension": False,
            "uvCoord": (0.0, 0.0),
            "outColor": ZERO,
            "outAlpha": 0.0,
            "outTransparency": ZERO,
        },
    ),
    "place2dTexture": (
        "kPlace2dTexture",
        {
            **dict.fromkeys(("repeatUV", "coverage"), (1.0, 1.0)),
            **dict.fromkeys(("offset", "translateFrame", "uvCoord", "outUV"), (0.0, 0.0)),
            **dict.fromkeys(("rotateUV", "rotateFrame"), 0.0),
            **dict.fromkeys(("wrapU", "wrapV"), True),
            **dict.fromkeys(("mirrorU", "mirrorV", "stagger"), False),
        },
    ),
}
