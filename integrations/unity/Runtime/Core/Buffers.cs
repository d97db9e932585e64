using System;
using System.Collections.Generic;
using System.Text;

namespace Butai.Replay
{
    // Text for the library, in memory that is used again.
    internal struct Utf8
    {
        byte[] bytes;

        public static byte[] Once(string text) => default(Utf8).Encode(text);

        public byte[] Encode(string text)
        {
            if (text == null) throw new ArgumentNullException(nameof(text));
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("The text holds a NUL character.", nameof(text));
            int room = Encoding.UTF8.GetMaxByteCount(text.Length) + 1;
            if (bytes == null || bytes.Length < room) bytes = new byte[room];
            bytes[Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, 0)] = 0;
            return bytes;
        }
    }

    // The names of input channels, each of which becomes a string only once.
    internal sealed class Names
    {
        readonly Dictionary<ulong, (byte[] Bytes, string Text)> known = new Dictionary<ulong, (byte[], string)>();

        public string Of(NativeString name)
        {
            // FNV-1a. Two names with one hash take turns in the table.
            ulong hash = 14695981039346656037;
            foreach (byte part in name.Bytes) hash = unchecked((hash ^ part) * 1099511628211);
            if (!known.TryGetValue(hash, out var entry) || !name.Bytes.SequenceEqual(entry.Bytes))
                known[hash] = entry = (name.Bytes.ToArray(), name.ToString());
            return entry.Text;
        }
    }

    internal unsafe delegate int ListFunction(ulong handle, void* items, nuint capacity, nuint* count);

    // A list from the library, in memory that is used again.
    internal sealed unsafe class NativeList<T> where T : unmanaged
    {
        readonly ListFunction function;
        T[] items = new T[8];

        public NativeList(ListFunction function) => this.function = function;

        public ReadOnlySpan<T> Read(ulong handle)
        {
            while (true)
            {
                nuint count;
                fixed (T* first = items) ButaiException.Check(function(handle, first, (nuint)items.Length, &count));
                if (count <= (nuint)items.Length) return items.AsSpan(0, (int)count);
                items = new T[checked((int)count * 2)];
            }
        }
    }

    // A list that can be read as a span.
    internal sealed class SpanList<T>
    {
        T[] items = new T[8];
        int count;

        public ReadOnlySpan<T> Span => items.AsSpan(0, count);

        public void Clear() => count = 0;

        public void Add(T item)
        {
            if (count == items.Length) Array.Resize(ref items, count * 2);
            items[count++] = item;
        }

        public void Set(ReadOnlySpan<T> source)
        {
            if (source.Length > items.Length) items = new T[source.Length * 2];
            source.CopyTo(items);
            count = source.Length;
        }
    }
}
