using System;
using System.Collections.Generic;
using UnityEngine;

namespace Butai.Replay
{
    /// <summary>The objects that a recorder records, or that a player moves. Any of them may be left empty.</summary>
    [Serializable]
    public sealed class ReplayCast
    {
        /// <summary>The ids of the head and the hands.</summary>
        public const long HeadId = -1, LeftHandId = -2, RightHandId = -3;

        /// <summary>The headset or camera, and the controllers.</summary>
        public Transform head, leftHand, rightHand;

        /// <summary>The id of each is its index.</summary>
        [Tooltip("The id of each is its index, so a player lists its objects in the order of the recorder's.")]
        public List<Transform> objects = new List<Transform>();

        internal void ForEach(Action<ObjectId, Transform> visit)
        {
            if (head != null) visit(HeadId, head);
            if (leftHand != null) visit(LeftHandId, leftHand);
            if (rightHand != null) visit(RightHandId, rightHand);
            for (int index = 0; index < objects.Count; index++)
                if (objects[index] != null) visit(index, objects[index]);
        }
    }
}
