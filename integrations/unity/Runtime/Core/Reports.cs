// The library fills these fields.
#pragma warning disable CS0649

namespace Butai.Replay
{
    /// <summary>How a recording is going.</summary>
    public readonly struct RecorderStatus
    {
        /// <summary>The frames that were handed to the worker.</summary>
        public readonly ulong Frames;
        /// <summary>The frames that were dropped because the worker lagged.</summary>
        public readonly ulong DroppedFrames;
        /// <summary>The events that were dropped. They have twice the room, so frames go first.</summary>
        public readonly ulong DroppedEvents;
        /// <summary>The poses that gave way to a later one for the same id in the same frame.</summary>
        public readonly ulong DuplicatePoses;
        /// <summary>The bytes that wait for the worker.</summary>
        public readonly ulong QueuedBytes;
        /// <summary>The bytes in the file, or in a rolling recorder.</summary>
        public readonly ulong StoredBytes;
        /// <summary>The chunks that could not be written. Later ones are still tried.</summary>
        public readonly ulong LostChunks;
        readonly int hasFailed, isPaused;

        /// <summary>Whether a write has failed. <see cref="Recorder.Failure"/> tells why.</summary>
        public bool HasFailed => hasFailed != 0;
        /// <summary>Whether recording is paused.</summary>
        public bool IsPaused => isPaused != 0;
    }

    /// <summary>The totals and settings of a recording.</summary>
    public readonly struct RecordingInfo
    {
        /// <summary>The first time, in the recorded game's seconds.</summary>
        public readonly double Start;
        /// <summary>The last time.</summary>
        public readonly double End;
        /// <summary>The frames per second that were asked for.</summary>
        public readonly double Rate;
        readonly NativeSpace space;
        /// <summary>The length of the file.</summary>
        public readonly ulong Bytes;
        /// <summary>The number of chunks.</summary>
        public readonly ulong Chunks;
        /// <summary>The number of frames.</summary>
        public readonly ulong Frames;
        /// <summary>The number of poses in all frames.</summary>
        public readonly ulong Poses;
        /// <summary>The number of events.</summary>
        public readonly ulong Events;
        /// <summary>The number of warnings so far.</summary>
        public readonly ulong Warnings;
        /// <summary>How closely poses were kept.</summary>
        public readonly Precision Precision;
        readonly int isLocal, isFinished;

        /// <summary>Whether poses are relative to each object's parent.</summary>
        public bool IsLocal => isLocal != 0;
        /// <summary>Whether its recorder came to a proper stop.</summary>
        public bool IsFinished => isFinished != 0;
        /// <summary>Whether poses are in Unity's axes and in metres. They are never converted.</summary>
        public bool HasUnityAxes =>
            space.Up == 2 && space.Forward == 3 && space.LeftHanded != 0 && space.MetresPerUnit == 1;
    }

    /// <summary>An object that has been spawned and not despawned.</summary>
    public readonly struct SpawnedObject
    {
        /// <summary>The object.</summary>
        public readonly ObjectId Id;
        /// <summary>What it was made from.</summary>
        public readonly AssetGuid Asset;
    }
}
