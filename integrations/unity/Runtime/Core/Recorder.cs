using System;
using static Butai.Replay.Native;

namespace Butai.Replay
{
    /// <summary>
    /// Records frames and events. The caller's thread only copies, and a worker compresses and writes. Times are the
    /// game's own seconds, from any origin. Disposing stops it, but only <see cref="Stop"/> tells of a failure.
    /// </summary>
    public sealed unsafe class Recorder : HandleOwner
    {
        Utf8 utf8;

        Recorder(ulong handle) : base(handle) { }

        /// <summary>Records to a file, which replaces any that is there.</summary>
        public static Recorder Create(string path, RecorderOptions options = default)
        {
            NativeOptions native = options.ToNative();
            ulong made;
            fixed (byte* text = Utf8.Once(path)) ButaiException.Check(butai_recorder_create(text, &native, &made));
            return new Recorder(made);
        }

        /// <summary>Keeps the last seconds in memory, and up to two more.</summary>
        public static Recorder Rolling(double seconds, RecorderOptions options = default)
        {
            NativeOptions native = options.ToNative();
            ulong made;
            ButaiException.Check(butai_recorder_rolling(seconds, &native, &made));
            return new Recorder(made);
        }

        /// <summary>What has been kept, dropped and lost. A full disk or a lagging worker shows only here.</summary>
        public RecorderStatus Status
        {
            get
            {
                RecorderStatus status;
                Check(butai_recorder_status(Handle, &status));
                return status;
            }
        }

        /// <summary>The first write that failed, or null.</summary>
        public ButaiException Failure
        {
            get
            {
                int code = butai_recorder_check(Handle);
                GC.KeepAlive(this);
                return code == 0 ? null : ButaiException.Last(code);
            }
        }

        /// <summary>Whether the rate asks for a frame at this time.</summary>
        public bool IsDue(double time)
        {
            int isDue;
            Check(butai_recorder_is_due(Handle, time, &isDue));
            return isDue != 0;
        }

        /// <summary>
        /// Records one pose for each id, and returns whether the frame was kept. An object that is left out is absent,
        /// unless it was spawned: then it keeps its last pose.
        /// </summary>
        public bool Frame(double time, ReadOnlySpan<ObjectId> ids, ReadOnlySpan<ReplayPose> poses)
        {
            if (ids.Length != poses.Length) throw new ArgumentException("Give one pose for each id.", nameof(poses));
            int kept;
            fixed (ObjectId* firstId = ids)
            fixed (ReplayPose* firstPose = poses)
                Check(butai_recorder_frame(Handle, time, firstId, firstPose, (nuint)ids.Length, &kept));
            return kept != 0;
        }

        /// <summary>Names an object, for the whole recording.</summary>
        public void SetName(ObjectId id, string name)
        {
            fixed (byte* text = utf8.Encode(name)) Check(butai_recorder_set_name(Handle, id, text));
        }

        /// <summary>Says that an object is a player's head or hand.</summary>
        public void SetRole(ObjectId id, Role role) => Check(butai_recorder_set_role(Handle, id, (int)role));

        /// <summary>Names the scene that is played, by its path, GUID, address or name.</summary>
        public void SetScene(string scene)
        {
            fixed (byte* text = utf8.Encode(scene)) Check(butai_recorder_set_scene(Handle, text));
        }

        /// <summary>Notes anything about the recording, such as its <c>build</c> or <c>player</c>.</summary>
        public void SetNote(string key, string text)
        {
            fixed (byte* name = utf8.Encode(key), value = Utf8.Once(text))
                Check(butai_recorder_set_note(Handle, name, value));
        }

        /// <summary>An object was made. The next frame is due at once.</summary>
        public void Spawn(double time, ObjectId id, AssetGuid asset = default) =>
            Check(butai_recorder_spawn(Handle, time, id, &asset));

        /// <summary>An object went, and its properties with it. Its id may be used again.</summary>
        public void Despawn(double time, ObjectId id) => Check(butai_recorder_despawn(Handle, time, id));

        /// <summary>The object's next pose is not blended with its last.</summary>
        public void Teleport(double time, ObjectId id) => Check(butai_recorder_teleport(Handle, time, id));

        /// <summary>An input channel took a value. Every call is kept, whatever the rate.</summary>
        public void Input(double time, string channel, ReplayInput value)
        {
            fixed (byte* text = utf8.Encode(channel)) Check(butai_recorder_input(Handle, time, text, &value));
        }

        /// <summary>Names this moment.</summary>
        public void Marker(double time, string name)
        {
            fixed (byte* text = utf8.Encode(name)) Check(butai_recorder_marker(Handle, time, text));
        }

        /// <summary>
        /// A property, such as <c>health</c> or <c>m_Color.r</c>, took a value. The value before matters only to a
        /// program that applies the change to one of Butai's scenes.
        /// </summary>
        public void SetProperty(double time, ObjectId id, string path, string value, string before = "")
        {
            ulong patch;
            fixed (byte* name = utf8.Encode(path), old = Utf8.Once(before), now = Utf8.Once(value))
                Check(butai_patch_set(id, name, old, now, &patch));
            using (new Scoped(patch)) Check(butai_recorder_patch(Handle, time, patch));
        }

        /// <summary>Stops keeping frames and inputs. Other events are still kept.</summary>
        public void Pause(double time) => Check(butai_recorder_pause(Handle, time));

        /// <summary>Ends a pause. Each channel takes its latest value.</summary>
        public void Resume(double time) => Check(butai_recorder_resume(Handle, time));

        /// <summary>Starts writing all up to now, for a player that follows the file.</summary>
        public Pending Flush()
        {
            ulong work;
            Check(butai_recorder_flush(Handle, &work));
            return new Pending(work);
        }

        /// <summary>Starts writing what a rolling recorder holds to a file, in one step.</summary>
        public Pending Save(string path)
        {
            ulong work;
            fixed (byte* text = utf8.Encode(path)) Check(butai_recorder_save(Handle, text, &work));
            return new Pending(work);
        }

        /// <summary>Starts gathering what a rolling recorder holds, for <see cref="Pending.TakePlayer"/>.</summary>
        public Pending Recent()
        {
            ulong work;
            Check(butai_recorder_recent(Handle, &work));
            return new Pending(work);
        }

        /// <summary>Waits until all is written, and throws if any write has failed.</summary>
        public void Stop() => Check(butai_recorder_stop(Handle));
    }

    /// <summary>Work that a recorder's worker has been asked to do. Disposing of it cancels nothing.</summary>
    public sealed unsafe class Pending : HandleOwner
    {
        internal Pending(ulong handle) : base(handle) { }

        /// <summary>Whether waiting would return at once.</summary>
        public bool IsDone
        {
            get
            {
                int isDone;
                Check(butai_pending_is_done(Handle, &isDone));
                return isDone != 0;
            }
        }

        /// <summary>Blocks until the work is done, and throws if it has failed.</summary>
        public void Wait() => Check(butai_pending_wait(Handle));

        /// <summary>Waits for <see cref="Recorder.Recent"/>, and takes its recording. That can be done once.</summary>
        public Player TakePlayer()
        {
            ulong player;
            Check(butai_pending_player(Handle, &player));
            return new Player(player);
        }
    }
}
