using System;
using System.Text;

// The library fills these fields.
#pragma warning disable CS0649

namespace Butai.Replay
{
    internal unsafe struct NativeString
    {
        public byte* Data;
        public nuint Length;

        public ReadOnlySpan<byte> Bytes => new ReadOnlySpan<byte>(Data, checked((int)Length));
        public override string ToString() => Encoding.UTF8.GetString(Bytes);
    }

    internal struct NativeSpace
    {
        public int Axes, Up, Forward, LeftHanded;
        public double MetresPerUnit;
    }

    internal struct NativeOptions
    {
        public nuint Size;
        public NativeSpace Space;
        public double Rate;
        public ulong QueueBytes;
        public Precision Precision;
        public int IsLocal;
    }

    internal struct NativeClock
    {
        public double Time, Fraction, Speed;
        public int IsPaused, HasEnded, HasJumped;
    }

    internal struct NativeEvent
    {
        public double Time;
        public ObjectId Id;
        public AssetGuid Asset;
        public NativeString Text;
        public ReplayInput Input;
        public ulong DroppedFrames, DroppedEvents;
        public EventKind What;
    }

    internal unsafe struct NativeFrame
    {
        public double Time;
        public ObjectId* Ids;
        public ReplayPose* Poses;
        public nuint Count;
        public int IsRecorded;
    }

    internal struct NativeChannel
    {
        public NativeString Name;
        public ReplayInput Value;
    }

    internal struct NativeReference
    {
        public int Target;
        public AssetGuid Asset;
        public ObjectId Id;
    }

    internal struct NativeObject
    {
        public ObjectId Id, Node;
        public NativeString TypeName, ClassName;
        public NativeReference Script;
    }

    internal struct NativeChange
    {
        public const int SetValue = 6;

        public int What, List;
        public NativeObject Object;
        public ObjectId Owner, After;
        public AssetGuid Prefab;
        public NativeString Path;
        public nuint Index;
    }

    internal struct NativeProperty
    {
        public const int IsText = 1;

        public NativeString Key, Text;
        public double Number;
        public NativeReference Reference;
        public int Shape, IsNumber;
        public uint Children, Depth;
    }
}
