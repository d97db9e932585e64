using System.Numerics;

namespace Butai.Replay
{
    /// <summary>Where an object is.</summary>
    public readonly struct ReplayPose
    {
        /// <summary>In metres, along Unity's axes.</summary>
        public readonly Vector3 Position;
        /// <summary>A unit quaternion.</summary>
        public readonly Quaternion Rotation;
        /// <summary>A scale of 1 takes no space in a recording.</summary>
        public readonly Vector3 Scale;

        /// <summary>A pose with a scale.</summary>
        public ReplayPose(Vector3 position, Quaternion rotation, Vector3 scale) =>
            (Position, Rotation, Scale) = (position, rotation, scale);

        /// <summary>A pose with a scale of 1.</summary>
        public ReplayPose(Vector3 position, Quaternion rotation) : this(position, rotation, Vector3.One) { }
    }

    /// <summary>What an input channel holds.</summary>
    public enum InputShape
    {
        /// <summary>No value.</summary>
        None = 0,
        /// <summary>Down or up.</summary>
        Button = 1,
        /// <summary>One number.</summary>
        Axis = 2,
        /// <summary>Two numbers.</summary>
        Vector2 = 3,
        /// <summary>Three numbers.</summary>
        Vector3 = 4,
    }

    /// <summary>The value of an input channel. A bool or a float converts to one.</summary>
    public readonly struct ReplayInput
    {
        /// <summary>How many of the numbers count.</summary>
        public readonly InputShape Shape;
        /// <summary>A button's first number is 0 or 1.</summary>
        public readonly Vector3 Numbers;

        ReplayInput(InputShape shape, float x, float y, float z) => (Shape, Numbers) = (shape, new Vector3(x, y, z));

        /// <summary>A stick, a touch pad or a pointer.</summary>
        public ReplayInput(float x, float y) : this(InputShape.Vector2, x, y, 0) { }
        /// <summary>A direction or a velocity.</summary>
        public ReplayInput(float x, float y, float z) : this(InputShape.Vector3, x, y, z) { }

        /// <summary>A button.</summary>
        public static implicit operator ReplayInput(bool isDown) =>
            new ReplayInput(InputShape.Button, isDown ? 1 : 0, 0, 0);
        /// <summary>A trigger or another single number.</summary>
        public static implicit operator ReplayInput(float axis) => new ReplayInput(InputShape.Axis, axis, 0, 0);

        /// <summary>Whether the first number is not zero.</summary>
        public bool IsDown => Numbers.X != 0;
    }

    /// <summary>What an object is to a player in VR.</summary>
    public enum Role
    {
        /// <summary>The headset.</summary>
        Head = 1,
        /// <summary>The left hand or its controller.</summary>
        LeftHand = 2,
        /// <summary>The right.</summary>
        RightHand = 3,
    }

    /// <summary>How closely positions and rotations are kept. Times, scales and inputs are always exact.</summary>
    public enum Precision
    {
        /// <summary>Bit for bit.</summary>
        Exact = 0,
        /// <summary>Within 0.1 mm and 0.01°.</summary>
        Fine = 1,
        /// <summary>Within 1 mm and 0.1°.</summary>
        Coarse = 2,
    }

    /// <summary>The choices for a recording. Zero means the default.</summary>
    public struct RecorderOptions
    {
        /// <summary>Exact by default.</summary>
        public Precision Precision { get; set; }
        /// <summary>The frames to keep per second: 60 by default. Infinity keeps every frame.</summary>
        public double Rate { get; set; }
        /// <summary>States that poses are relative to each object's parent, and not to the world.</summary>
        public bool IsLocal { get; set; }
        /// <summary>When more waits for the worker, frames are dropped: 64 MiB by default.</summary>
        public ulong QueueBytes { get; set; }

        internal unsafe NativeOptions ToNative() => new NativeOptions
        {
            Size = (nuint)sizeof(NativeOptions),
            Rate = Rate,
            QueueBytes = QueueBytes,
            Precision = Precision,
            IsLocal = IsLocal ? 1 : 0,
        };
    }
}
