using System;
using static Butai.Replay.Native;

namespace Butai.Replay
{
    /// <summary>What an event is. Later releases may add more.</summary>
    public enum EventKind
    {
        /// <summary>The object was made from the asset.</summary>
        Spawn = 1,
        /// <summary>The object went.</summary>
        Despawn = 2,
        /// <summary>The object jumped.</summary>
        Teleport = 3,
        /// <summary>The object changed. A patch gives one event for each of its changes.</summary>
        Patch = 4,
        /// <summary>The named channel took a value.</summary>
        Input = 5,
        /// <summary>The game named this moment.</summary>
        Marker = 6,
        /// <summary>Recording paused.</summary>
        Pause = 7,
        /// <summary>Recording resumed.</summary>
        Resume = 8,
        /// <summary>The worker lagged, and dropped frames or events just before.</summary>
        Dropped = 9,
    }

    /// <summary>Something that happened. What does not apply to its kind is zero or null.</summary>
    public struct ReplayEvent
    {
        /// <summary>What happened.</summary>
        public EventKind Kind { get; internal set; }
        /// <summary>When, in the recorded game's seconds.</summary>
        public double Time { get; internal set; }
        /// <summary>The object that it happened to.</summary>
        public ObjectId Id { get; internal set; }
        /// <summary>What a spawned object was made from.</summary>
        public AssetGuid Asset { get; internal set; }
        /// <summary>The input's channel, the marker's text, or the property's path.</summary>
        public string Name { get; internal set; }
        /// <summary>The input's value.</summary>
        public ReplayInput Input { get; internal set; }
        /// <summary>The property's new value. It is null unless one text or number was set.</summary>
        public string Value { get; internal set; }
        /// <summary>How many frames were dropped.</summary>
        public ulong DroppedFrames { get; internal set; }
        /// <summary>How many events were dropped.</summary>
        public ulong DroppedEvents { get; internal set; }
    }

    // Copies events out of the library's handles. Each list is valid until the next.
    internal sealed unsafe class EventReader
    {
        readonly NativeList<NativeEvent> events = new NativeList<NativeEvent>(butai_replay_events_list);
        readonly NativeList<NativeChange> changes = new NativeList<NativeChange>(butai_patch_changes);
        readonly SpanList<ReplayEvent> read = new SpanList<ReplayEvent>();
        readonly Names channels = new Names();

        public ReadOnlySpan<ReplayEvent> TakeEvents(ulong handle)
        {
            using var owned = new Scoped(handle);
            read.Clear();
            ReadOnlySpan<NativeEvent> all = events.Read(handle);
            for (int index = 0; index < all.Length; index++)
            {
                NativeEvent it = all[index];
                if (it.What == EventKind.Patch)
                {
                    ulong patch;
                    ButaiException.Check(butai_replay_events_patch(handle, (nuint)index, &patch));
                    AddChanges(patch, it.Time);
                    continue;
                }
                read.Add(new ReplayEvent
                {
                    Kind = it.What,
                    Time = it.Time,
                    Id = it.Id,
                    Asset = it.Asset,
                    Name = it.What == EventKind.Input ? channels.Of(it.Text)
                        : it.What == EventKind.Marker ? it.Text.ToString() : null,
                    Input = it.Input,
                    DroppedFrames = it.DroppedFrames,
                    DroppedEvents = it.DroppedEvents,
                });
            }
            return read.Span;
        }

        public ReadOnlySpan<ReplayEvent> TakePatch(ulong patch, double time)
        {
            read.Clear();
            AddChanges(patch, time);
            return read.Span;
        }

        void AddChanges(ulong patch, double time)
        {
            using var owned = new Scoped(patch);
            ReadOnlySpan<NativeChange> all = changes.Read(patch);
            for (int index = 0; index < all.Length; index++)
            {
                NativeChange it = all[index];
                NativeProperty value = default;
                nuint count;
                if (it.What == NativeChange.SetValue)
                    ButaiException.Check(butai_patch_values(patch, (nuint)index, &value, 1, &count));
                read.Add(new ReplayEvent
                {
                    Kind = EventKind.Patch,
                    Time = time,
                    Id = it.Object.Id,
                    Name = it.Path.ToString(),
                    Value = value.Shape == NativeProperty.IsText ? value.Text.ToString() : null,
                });
            }
        }
    }
}
