using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;

namespace Butai.Replay
{
    /// <summary>
    /// Moves transforms as a recording says: the recorded ones, or ghosts in their place. Ids that have no transform
    /// are skipped. Turn off whatever else moves them, such as physics and tracking.
    /// </summary>
    [AddComponentMenu("Butai/Replay Player"), DefaultExecutionOrder(-10000)]
    public sealed class ReplayPlayer : MonoBehaviour
    {
        /// <summary>What to move, besides what <see cref="Bind"/> and <see cref="Spawner"/> add.</summary>
        public ReplayCast cast = new ReplayCast();

        /// <summary>The file, from the persistent data folder.</summary>
        [Tooltip("From the persistent data folder.")]
        public string file = "";

        /// <summary>Where to start, from 0 to 1.</summary>
        [Range(0, 1)]
        public float startFraction;

        /// <summary>Seconds to add to that.</summary>
        [Tooltip("Added to the fraction. With a fraction of 1, -5 starts five seconds before the end.")]
        public float startSeconds;

        /// <summary>A negative speed plays backwards.</summary>
        public float speed = 1;

        /// <summary>Goes on from one end when it passes the other.</summary>
        public bool loop;

        /// <summary>Ignores the time scale.</summary>
        public bool unscaledTime;

        /// <summary>Deactivates an object while the recording lacks it, and activates it otherwise.</summary>
        public bool hideAbsent = true;

        /// <summary>Starts when the component is enabled, if a file is named.</summary>
        public bool playOnEnable = true;

        readonly Puppets puppets = new Puppets();
        readonly List<ReplayEvent> undelivered = new List<ReplayEvent>();
        bool isLocal, isDelivering, owesJump;
        int warningsTold;

        /// <summary>Each event, once each time that the clock passes it. The transforms have moved by then.</summary>
        public event Action<ReplayEvent> Passed;

        /// <summary>
        /// Comes after those events when they do not lead to the present state, as after a seek. Take properties from
        /// <see cref="Player.Properties"/> then.
        /// </summary>
        public event Action Jumped;

        /// <summary>
        /// Makes an object for a spawned id that is not bound, or gives null to skip it. The player destroys it again.
        /// </summary>
        public Func<ObjectId, AssetGuid, Transform> Spawner { get; set; }

        /// <summary>The running player, or null. It seeks, pauses and refreshes.</summary>
        public Player Player { get; private set; }

        /// <summary>The state that was last shown, with the latest value of each input.</summary>
        public ReplayState State { get; } = new ReplayState();

        /// <summary>Plays <see cref="file"/>.</summary>
        public void Play() => Play(Player.Open(Path.Combine(Application.persistentDataPath, file)));

        /// <summary>Plays any recording, such as a kill cam's, and disposes of it in the end.</summary>
        public void Play(Player source)
        {
            RecordingInfo info = source.Info;
            if (!info.HasUnityAxes)
            {
                source.Dispose();
                throw new NotSupportedException("The recording is not in Unity's axes and metres.");
            }
            if (source != Player) Stop();
            (Player, isLocal, warningsTold) = (source, info.IsLocal, 0);
            Player.SeekFraction(startFraction);
            if (startSeconds != 0) Player.Seek(Player.Time + startSeconds);
            puppets.SetCast(cast);
            Show(default);
        }

        /// <summary>Closes the recording, and destroys what the spawner made. Other objects stay as they are.</summary>
        public void Stop()
        {
            Player?.Dispose();
            Player = null;
            if (!isDelivering) undelivered.Clear();
            puppets.DestroySpawned();
        }

        /// <summary>Makes a transform follow a recorded id. Null unbinds the id.</summary>
        public void Bind(ObjectId recorded, Transform target) => puppets.Bind(recorded, target);

        /// <summary>Moves by whole frames, backwards if negative.</summary>
        public void Step(long frames)
        {
            if (Player != null) Show(Player.Step(frames));
        }

        void OnEnable()
        {
            if (playOnEnable && !string.IsNullOrEmpty(file)) Play();
        }

        void OnDisable() => Stop();

        void Update()
        {
            if (Player == null) return;
            Player.Speed = speed;
            Player.SetLooping(loop);
            Show(Player.Advance(unscaledTime ? Time.unscaledDeltaTime : Time.deltaTime));
        }

        void Show(ReadOnlySpan<ReplayEvent> events)
        {
            foreach (ReplayEvent it in events) undelivered.Add(it);
            owesJump |= Player.HasJumped;
            Player.Sample(State);
            if (Player.Info.Warnings > (ulong)warningsTold)
                for (string[] all = Player.Warnings(); warningsTold < all.Length; warningsTold++)
                    Debug.LogWarning(all[warningsTold], this);
            puppets.FollowSpawns(State, Spawner);
            puppets.Move(State, isLocal, hideAbsent, transform);
            if (!isDelivering) Deliver();
        }

        // A listener may step, play or stop. What that passes joins the queue, so events keep their order.
        void Deliver()
        {
            isDelivering = true;
            int next = 0;
            try
            {
                while (next < undelivered.Count)
                {
                    ReplayEvent it = undelivered[next++];
                    Passed?.Invoke(it);
                }
            }
            finally
            {
                undelivered.RemoveRange(0, next);
                isDelivering = false;
            }
            if (!owesJump || Player == null) return;
            owesJump = false;
            Jumped?.Invoke();
        }
    }
}
