using System;
using System.Collections.Generic;
using static Butai.Replay.Native;

namespace Butai.Replay
{
    /// <summary>The world at one time. <see cref="Player.Sample"/> fills it, and uses its memory again.</summary>
    public sealed unsafe class ReplayState
    {
        readonly SpanList<ObjectId> ids = new SpanList<ObjectId>();
        readonly SpanList<ReplayPose> poses = new SpanList<ReplayPose>();
        readonly SpanList<SpawnedObject> spawned = new SpanList<SpawnedObject>();
        readonly SpanList<KeyValuePair<string, ReplayInput>> inputs = new SpanList<KeyValuePair<string, ReplayInput>>();
        readonly NativeList<SpawnedObject> spawnedList = new NativeList<SpawnedObject>(butai_replay_state_spawned);
        readonly NativeList<NativeChannel> inputList = new NativeList<NativeChannel>(butai_replay_state_inputs);
        readonly Names channels = new Names();

        /// <summary>In the recorded game's seconds.</summary>
        public double Time { get; private set; }
        /// <summary>False in a pause, among dropped frames and in a lost chunk: it is the last state known.</summary>
        public bool IsRecorded { get; private set; }
        /// <summary>The objects that have a pose, in rising order.</summary>
        public ReadOnlySpan<ObjectId> Ids => ids.Span;
        /// <summary>The pose of each.</summary>
        public ReadOnlySpan<ReplayPose> Poses => poses.Span;
        /// <summary>The objects that have been spawned and not despawned.</summary>
        public ReadOnlySpan<SpawnedObject> Spawned => spawned.Span;
        /// <summary>The latest value of each input channel.</summary>
        public ReadOnlySpan<KeyValuePair<string, ReplayInput>> Inputs => inputs.Span;

        /// <summary>The pose of one object, unless it is absent.</summary>
        public bool TryGetPose(ObjectId id, out ReplayPose pose)
        {
            int index = Ids.BinarySearch(id);
            pose = index >= 0 ? Poses[index] : default;
            return index >= 0;
        }

        /// <summary>The latest value of one channel. It is all zero before the first.</summary>
        public ReplayInput Input(string channel)
        {
            foreach (var input in Inputs)
                if (input.Key == channel) return input.Value;
            return default;
        }

        internal void Take(ulong handle)
        {
            using var owned = new Scoped(handle);
            NativeFrame frame;
            ButaiException.Check(butai_replay_state_frame(handle, &frame));
            (Time, IsRecorded) = (frame.Time, frame.IsRecorded != 0);
            ids.Set(new ReadOnlySpan<ObjectId>(frame.Ids, (int)frame.Count));
            poses.Set(new ReadOnlySpan<ReplayPose>(frame.Poses, (int)frame.Count));
            spawned.Set(spawnedList.Read(handle));
            inputs.Clear();
            foreach (NativeChannel channel in inputList.Read(handle))
                inputs.Add(new KeyValuePair<string, ReplayInput>(channels.Of(channel.Name), channel.Value));
        }
    }
}
