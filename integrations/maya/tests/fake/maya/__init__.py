"""A stand-in for Maya's Python package: as much as the plug-in, its self-test and the tests call.

It proves the plug-in's logic, and nothing about Maya. Every public name here exists in Maya's stubs, which
`test_fake.py` checks. What has no counterpart in Maya is in the package `simulation`.
"""
