using UnityEngine;
using Numerics = System.Numerics;

namespace Butai.Replay
{
    /// <summary>Moves poses between a Transform and a recording.</summary>
    public static class TransformPoses
    {
        /// <summary>Its pose relative to its parent, or else in the world.</summary>
        public static ReplayPose GetReplayPose(this Transform it, bool isLocal)
        {
            Quaternion turn = isLocal ? it.localRotation : it.rotation;
            return new ReplayPose(
                Plain(isLocal ? it.localPosition : it.position),
                new Numerics.Quaternion(turn.x, turn.y, turn.z, turn.w),
                Plain(isLocal ? it.localScale : it.lossyScale));
        }

        /// <summary>Sets that pose. In the world, a scale is approximate below an unevenly scaled parent.</summary>
        public static void SetReplayPose(this Transform it, in ReplayPose pose, bool isLocal)
        {
            var position = new Vector3(pose.Position.X, pose.Position.Y, pose.Position.Z);
            var turn = new Quaternion(pose.Rotation.X, pose.Rotation.Y, pose.Rotation.Z, pose.Rotation.W);
            if (isLocal) (it.localPosition, it.localRotation) = (position, turn);
            else it.SetPositionAndRotation(position, turn);
            Vector3 outer = isLocal || it.parent == null ? Vector3.one : it.parent.lossyScale;
            it.localScale =
                new Vector3(Share(pose.Scale.X, outer.x), Share(pose.Scale.Y, outer.y), Share(pose.Scale.Z, outer.z));
        }

        static Numerics.Vector3 Plain(Vector3 it) => new Numerics.Vector3(it.x, it.y, it.z);

        static float Share(float scale, float outer) => outer == 0 ? 1 : scale / outer;
    }
}
