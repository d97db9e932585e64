using System;
using System.Runtime.InteropServices;

namespace Butai.Replay
{
    /// <summary>The sort of a failure. Later releases may add more.</summary>
    public enum ErrorCode
    {
        /// <summary>An argument can never be right.</summary>
        Argument = 1,
        /// <summary>The recorder has been stopped.</summary>
        Stale = 2,
        /// <summary>The content is not a recording that this release can play.</summary>
        Invalid = 6,
        /// <summary>Stored bytes are not those that were written.</summary>
        Damaged = 7,
        /// <summary>Reading or writing failed.</summary>
        Io = 8,
        /// <summary>A bug in Butai.</summary>
        Internal = 10,
    }

    /// <summary>A failure in the library. Its message gives the cause, and then what to do.</summary>
    public sealed class ButaiException : Exception
    {
        ButaiException(ErrorCode code, string message) : base(message) => Code = code;

        /// <summary>The sort of failure.</summary>
        public ErrorCode Code { get; }

        // The failure of the call that has just returned this code on this thread.
        internal static ButaiException Last(int code)
        {
            string message = Marshal.PtrToStringUTF8(Native.butai_error_message());
            string hint = Marshal.PtrToStringUTF8(Native.butai_error_hint());
            return new ButaiException((ErrorCode)code, hint.Length == 0 ? message : $"{message}\nhint: {hint}");
        }

        internal static void Check(int code)
        {
            if (code != 0) throw Last(code);
        }
    }
}
