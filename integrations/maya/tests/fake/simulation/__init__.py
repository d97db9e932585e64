"""The program behind the fake `maya` package. It behaves as badly as Maya is documented to:

- A change of time sends no attribute or dirty message, only the forced update.
- Nodes downstream of a key send no dirty messages, as under the Evaluation Manager.
- A dirty plug is announced once, and not again until it has been evaluated.
- Evaluating a mesh sends an attribute message, and moving one dirties plugs that are not geometry.
- A display layer hides its members with no message, and an IK handle turns joints with no connection into them.
- A new node is parented before it is announced, and the scene cannot be read from a callback.
- A deleted node stays alive but invalid, and undo brings the same node back.
- Hash codes collide, and a file referenced twice has every UUID twice. Default nodes get new UUIDs in each scene.
- A DAG path goes stale when the hierarchy changes, and a node of a closed scene must not be touched.
- The DAG holds manipulators, nodes that are never written to a file, the startup cameras and intermediate shapes.
- The API is for the main thread only, and timers run neither in batch mode nor during playback.
"""
