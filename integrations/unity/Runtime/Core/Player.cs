using System;
using static Butai.Replay.Native;

namespace Butai.Replay
{
    /// <summary>Plays a recording: from any moment, at any speed, in either direction.</summary>
    public sealed unsafe class Player : HandleOwner
    {
        readonly EventReader passed = new EventReader(), lookedUp = new EventReader();

        internal Player(ulong handle) : base(handle) { }

        /// <summary>Opens a file. It may be unfinished, after a crash or because it is still being written.</summary>
        public static Player Open(string path)
        {
            ulong made;
            fixed (byte* text = Utf8.Once(path)) ButaiException.Check(butai_player_open(text, &made));
            return new Player(made);
        }

        /// <summary>Opens a copy of the bytes of a file.</summary>
        public static Player FromBytes(ReadOnlySpan<byte> bytes)
        {
            ulong made;
            fixed (byte* first = bytes)
                ButaiException.Check(butai_player_from_bytes(first, (nuint)bytes.Length, &made));
            return new Player(made);
        }

        /// <summary>The recording's totals and settings.</summary>
        public RecordingInfo Info
        {
            get
            {
                RecordingInfo info;
                Check(butai_player_info(Handle, &info));
                return info;
            }
        }

        NativeClock Clock
        {
            get
            {
                NativeClock clock;
                Check(butai_player_clock(Handle, &clock));
                return clock;
            }
        }

        /// <summary>The clock, in the recorded game's seconds.</summary>
        public double Time => Clock.Time;
        /// <summary>The clock, from 0 at the start to 1 at the end.</summary>
        public double Fraction => Clock.Fraction;
        /// <summary>Whether the clock has run out, in the direction of its speed. A loop never does.</summary>
        public bool HasEnded => Clock.HasEnded != 0;
        /// <summary>Whether the last move's events do not lead to this state, as after a seek or going back.</summary>
        public bool HasJumped => Clock.HasJumped != 0;

        /// <summary>The recorded seconds that pass in each real one. A negative speed plays backwards.</summary>
        public double Speed
        {
            get => Clock.Speed;
            set => Check(butai_player_set_speed(Handle, value));
        }

        /// <summary>Whether <see cref="Advance"/> leaves the clock as it is. Seeks and steps still work.</summary>
        public bool IsPaused
        {
            get => Clock.IsPaused != 0;
            set => Check(butai_player_set_paused(Handle, value ? 1 : 0));
        }

        /// <summary>Sets whether the clock goes on from one end when it passes the other.</summary>
        public void SetLooping(bool isLooping) => Check(butai_player_set_looping(Handle, isLooping ? 1 : 0));

        /// <summary>Sets whether the clock leaps over the recorder's pauses, as it does by default.</summary>
        public void SetSkipsPauses(bool skips) => Check(butai_player_set_skips_pauses(Handle, skips ? 1 : 0));

        /// <summary>Sets the memory that one decoded chunk may take: 2 GiB by default.</summary>
        public void SetChunkLimit(ulong bytes) => Check(butai_player_set_chunk_limit(Handle, checked((nuint)bytes)));

        /// <summary>Sets the clock. The next move includes the events at that very time.</summary>
        public void Seek(double time) => Check(butai_player_seek(Handle, time));

        /// <summary>Like <see cref="Seek"/>, with 0 for the start and 1 for the end.</summary>
        public void SeekFraction(double fraction) => Check(butai_player_seek_fraction(Handle, fraction));

        /// <summary>Makes states and events speak of another id. Once any is bound, the others are skipped.</summary>
        public void Bind(ObjectId recorded, ObjectId target) => Check(butai_player_bind(Handle, recorded, target));

        /// <summary>Skips a recorded id that was bound.</summary>
        public void Unbind(ObjectId recorded) => Check(butai_player_unbind(Handle, recorded));

        /// <summary>Goes back to playing every object under its recorded id.</summary>
        public void ClearBindings() => Check(butai_player_clear_bindings(Handle));

        /// <summary>Lets real seconds pass. It gives each event passed once, valid until the next move.</summary>
        public ReadOnlySpan<ReplayEvent> Advance(double seconds)
        {
            ulong events;
            Check(butai_player_advance(Handle, seconds, &events));
            return passed.TakeEvents(events);
        }

        /// <summary>Like <see cref="Advance"/>, by whole frames, and backwards if negative.</summary>
        public ReadOnlySpan<ReplayEvent> Step(long frames)
        {
            ulong events;
            Check(butai_player_step(Handle, frames, &events));
            return passed.TakeEvents(events);
        }

        /// <summary>Fills in the state at the clock.</summary>
        public void Sample(ReplayState state)
        {
            if (state == null) throw new ArgumentNullException(nameof(state));
            ulong handle;
            Check(butai_player_state(Handle, &handle));
            state.Take(handle);
        }

        /// <summary>The sum of all property changes up to the clock. A game applies it after a jump.</summary>
        public ReplayEvent[] Properties()
        {
            double time = Time;
            ulong state, patch;
            Check(butai_player_state(Handle, &state));
            using (new Scoped(state)) Check(butai_replay_state_patch(state, &patch));
            return lookedUp.TakePatch(patch, time).ToArray();
        }

        /// <summary>The events between two times, both included. It heeds neither clock nor bindings.</summary>
        public ReplayEvent[] EventsBetween(double from, double to)
        {
            ulong events;
            Check(butai_player_events_between(Handle, from, to, &events));
            return lookedUp.TakeEvents(events).ToArray();
        }

        /// <summary>Takes in what has been written since the file was opened, and tells if there was any.</summary>
        public bool Refresh()
        {
            int hasGrown;
            Check(butai_player_refresh(Handle, &hasGrown));
            return hasGrown != 0;
        }

        /// <summary>The damage that has been met so far. A damaged chunk loses only itself.</summary>
        public string[] Warnings()
        {
            NativeString[] native = new NativeList<NativeString>(butai_player_warnings).Read(Handle).ToArray();
            string[] warnings = Array.ConvertAll(native, warning => warning.ToString());
            GC.KeepAlive(this);
            return warnings;
        }
    }
}
