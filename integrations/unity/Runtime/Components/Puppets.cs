using System;
using System.Collections.Generic;
using UnityEngine;

namespace Butai.Replay
{
    // The transforms that a player moves. They follow the state and not the events, so a seek shows what playing does.
    internal sealed class Puppets
    {
        enum Origin { Cast, Bound, Spawner }

        sealed class Puppet
        {
            public ObjectId Id;
            public Transform Transform;
            public Origin Origin;
            public AssetGuid Asset;
            public bool IsWanted, IsRetired;
            public int Depth;
        }

        // Walked by index wherever the game's code can run, since that may bind another.
        readonly List<Puppet> all = new List<Puppet>();
        readonly Dictionary<ObjectId, Puppet> byId = new Dictionary<ObjectId, Puppet>();

        public void Bind(ObjectId id, Transform target)
        {
            if (byId.TryGetValue(id, out Puppet old)) Retire(old);
            if (target != null) Add(id, target, Origin.Bound);
        }

        public void SetCast(ReplayCast cast)
        {
            RetireAll(Origin.Cast);
            cast.ForEach((id, target) =>
            {
                if (!byId.ContainsKey(id)) Add(id, target, Origin.Cast);
            });
        }

        public void DestroySpawned() => RetireAll(Origin.Spawner);

        public void FollowSpawns(ReplayState state, Func<ObjectId, AssetGuid, Transform> spawner)
        {
            foreach (SpawnedObject spawned in state.Spawned)
            {
                byId.TryGetValue(spawned.Id, out Puppet it);
                if (it != null && it.Origin == Origin.Spawner && !it.Asset.Equals(spawned.Asset)) Retire(it);
                if (it == null || it.IsRetired)
                {
                    if (spawner == null) continue;
                    it = Add(spawned.Id, spawner(spawned.Id, spawned.Asset), Origin.Spawner);
                    it.Asset = spawned.Asset;
                }
                it.IsWanted = true;
            }
            for (int index = 0; index < all.Count; index++)
            {
                Puppet it = all[index];
                if (it.Origin == Origin.Spawner && !it.IsWanted) Retire(it);
                it.IsWanted = false;
            }
            all.RemoveAll(it => it.IsRetired);
        }

        public void Move(ReplayState state, bool isLocal, bool hidesAbsent, Transform player)
        {
            if (!isLocal) PutParentsFirst();
            for (int index = 0; index < all.Count; index++)
            {
                Transform target = all[index].Transform;
                if (target == null) continue;
                bool isThere = state.TryGetPose(all[index].Id, out ReplayPose pose);
                if (isThere) target.SetReplayPose(pose, isLocal);
                // Deactivating the player itself would end playback.
                if (hidesAbsent && target.gameObject.activeSelf != isThere && !player.IsChildOf(target))
                    target.gameObject.SetActive(isThere);
            }
        }

        // Moving a parent would carry a child away from the place in the world that it had just been given.
        void PutParentsFirst()
        {
            bool isSorted = true;
            int deepest = 0;
            foreach (Puppet it in all)
            {
                it.Depth = 0;
                for (Transform above = it.Transform; above != null; above = above.parent) it.Depth++;
                isSorted &= it.Depth >= deepest;
                deepest = it.Depth;
            }
            if (!isSorted) all.Sort((a, b) => a.Depth - b.Depth);
        }

        Puppet Add(ObjectId id, Transform target, Origin origin)
        {
            var it = new Puppet { Id = id, Transform = target, Origin = origin };
            all.Add(byId[id] = it);
            return it;
        }

        void RetireAll(Origin origin)
        {
            for (int index = 0; index < all.Count; index++)
                if (all[index].Origin == origin) Retire(all[index]);
        }

        void Retire(Puppet it)
        {
            if (it.IsRetired) return;
            Transform target = it.Transform;
            (it.IsRetired, it.Transform) = (true, null);
            byId.Remove(it.Id);
            if (it.Origin == Origin.Spawner && target != null) UnityEngine.Object.Destroy(target.gameObject);
        }
    }
}
