using System;
using System.Runtime.ConstrainedExecution;
using System.Threading;

namespace Butai.Replay
{
    // Not a SafeHandle, since a handle has 64 bits even where a pointer has 32. The library itself keeps an object
    // alive during a call and never reuses a handle, so no count of users is needed.

    /// <summary>Owns an object of the library. Use it from one thread at a time, and dispose of it.</summary>
    public abstract class HandleOwner : CriticalFinalizerObject, IDisposable
    {
        long handle;

        private protected HandleOwner(ulong handle) => this.handle = (long)handle;

        /// <summary>Releases the object if nobody has.</summary>
        ~HandleOwner() => Release();

        /// <summary>How many handles the process holds. It serves to find leaks.</summary>
        public static long Count => (long)Native.butai_handle_count();

        private protected ulong Handle =>
            handle != 0 ? (ulong)handle : throw new ObjectDisposedException(GetType().Name);

        /// <summary>Releases the object. A second call does nothing.</summary>
        public void Dispose()
        {
            Release();
            GC.SuppressFinalize(this);
        }

        private protected void Check(int code)
        {
            // Otherwise the finalizer could run between reading the handle and using it.
            GC.KeepAlive(this);
            ButaiException.Check(code);
        }

        void Release()
        {
            long owned = Interlocked.Exchange(ref handle, 0);
            if (owned != 0) Native.butai_release((ulong)owned);
        }
    }

    // A handle that lives for one `using` block, and costs no allocation.
    internal readonly ref struct Scoped
    {
        readonly ulong handle;

        public Scoped(ulong handle) => this.handle = handle;
        public void Dispose() => Native.butai_release(handle);
    }
}
