using System;
using System.Runtime.InteropServices;

namespace Butai.Replay
{
    /// <summary>Names a recorded object: an integer of the game's choice, or a node of a scene.</summary>
    public readonly struct ObjectId : IEquatable<ObjectId>, IComparable<ObjectId>
    {
        /// <summary>The prefab instance of a scene's node. It is zero otherwise.</summary>
        public readonly long Instance;
        /// <summary>The game's integer, or the node's fileID.</summary>
        public readonly long Object;

        /// <summary>The id of a scene's node.</summary>
        public ObjectId(long instance, long fileId) => (Instance, Object) = (instance, fileId);

        /// <summary>The id for an integer of the game's own.</summary>
        public static implicit operator ObjectId(long number) => new ObjectId(0, number);
        /// <summary>Whether both name one object.</summary>
        public static bool operator ==(ObjectId a, ObjectId b) => a.Equals(b);
        /// <summary>Whether they name different objects.</summary>
        public static bool operator !=(ObjectId a, ObjectId b) => !a.Equals(b);

        /// <inheritdoc/>
        public bool Equals(ObjectId other) => Instance == other.Instance && Object == other.Object;
        /// <inheritdoc/>
        public int CompareTo(ObjectId other) =>
            Instance != other.Instance ? Instance.CompareTo(other.Instance) : Object.CompareTo(other.Object);
        /// <inheritdoc/>
        public override bool Equals(object other) => other is ObjectId id && Equals(id);
        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(Instance, Object);
        /// <inheritdoc/>
        public override string ToString() => Instance == 0 ? $"{Object}" : $"{Instance}:{Object}";
    }

    /// <summary>The GUID in an asset's meta. The default is no asset.</summary>
    public readonly struct AssetGuid : IEquatable<AssetGuid>
    {
        // The library's 16 bytes. Longs would need an alignment that its structs do not give them.
#pragma warning disable CS0649
        readonly uint a, b, c, d;
#pragma warning restore CS0649

        /// <summary>Reads 32 hex digits.</summary>
        public static unsafe AssetGuid Parse(string digits)
        {
            AssetGuid guid;
            fixed (byte* text = Utf8.Once(digits)) ButaiException.Check(Native.butai_guid_parse(text, &guid));
            return guid;
        }

        /// <summary>The 32 hex digits.</summary>
        public override unsafe string ToString()
        {
            AssetGuid guid = this;
            byte* text = stackalloc byte[33];
            ButaiException.Check(Native.butai_guid_format(&guid, text));
            return Marshal.PtrToStringUTF8((IntPtr)text);
        }

        /// <inheritdoc/>
        public bool Equals(AssetGuid other) => a == other.a && b == other.b && c == other.c && d == other.d;
        /// <inheritdoc/>
        public override bool Equals(object other) => other is AssetGuid guid && Equals(guid);
        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(a, b, c, d);
    }
}
