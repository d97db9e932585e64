using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Butai.Replay
{
    /// <summary>
    /// Records transforms and inputs late in each frame. An object is spawned when it is first seen active, and
    /// despawned when it is deactivated or destroyed. While nothing is being recorded, events are ignored.
    /// </summary>
    [AddComponentMenu("Butai/Replay Recorder"), DefaultExecutionOrder(10000)]
    public sealed class ReplayRecorder : MonoBehaviour
    {
        /// <summary>What to record, besides what <see cref="Track"/> adds.</summary>
        public ReplayCast cast = new ReplayCast();

        /// <summary>The file to replace, from the persistent data folder. If empty, a new name is made.</summary>
        [Tooltip("From the persistent data folder. It is replaced. If empty, each run gets a new name.")]
        public string file = "";

        /// <summary>If above zero, no file is written: so many seconds stay in memory.</summary>
        [Min(0), Tooltip("If above zero, no file is written: so many seconds stay in memory, for Save or a kill cam.")]
        public float rollingSeconds;

        /// <summary>The frames to keep per second.</summary>
        [Min(1)]
        public float rate = 60;

        /// <summary>How closely positions and rotations are kept.</summary>
        public Precision precision = Precision.Fine;

        /// <summary>Records poses relative to each object's parent, and not to the world.</summary>
        public bool localSpace;

        /// <summary>Takes timestamps that ignore the time scale.</summary>
        public bool unscaledTime;

        /// <summary>Starts when the component is enabled.</summary>
        public bool recordOnEnable = true;

        sealed class Tracked
        {
            public ObjectId Id;
            public Transform Transform;
            public AssetGuid Asset;
            public bool IsSpawned, IsOfCast;
        }

        sealed class Watched
        {
            public string Channel;
            public Func<ReplayInput> Read;
            public ReplayInput Last;
        }

        readonly List<Tracked> tracked = new List<Tracked>();
        readonly Dictionary<ObjectId, Tracked> byId = new Dictionary<ObjectId, Tracked>();
        readonly List<Watched> watched = new List<Watched>();
        readonly Dictionary<string, string> notes = new Dictionary<string, string>();
        ObjectId[] ids = new ObjectId[0];
        ReplayPose[] poses = new ReplayPose[0];
        bool isLocal, isUnscaled, hasToldOfFailure, hasToldOfLag;
        double latest;

        /// <summary>The running recorder, or null.</summary>
        public Recorder Recorder { get; private set; }

        /// <summary>The full path of the last file begun, or null for a rolling recording.</summary>
        public string FilePath { get; private set; }

        /// <summary>The time that events get now. It never runs back, though the time in FixedUpdate does.</summary>
        public double Now => latest = Math.Max(latest, isUnscaled ? Time.unscaledTimeAsDouble : Time.timeAsDouble);

        /// <summary>Ends any recording, and starts one with the settings as they are now.</summary>
        public void StartRecording()
        {
            StopRecording();
            (isLocal, isUnscaled, hasToldOfFailure, hasToldOfLag, latest) = (localSpace, unscaledTime, false, false, 0);
            var options = new RecorderOptions { Precision = precision, Rate = rate, IsLocal = isLocal };
            FilePath = rollingSeconds > 0 ? null : Prepare(string.IsNullOrEmpty(file) ? NewName() : file);
            Recorder =
                FilePath == null ? Recorder.Rolling(rollingSeconds, options) : Recorder.Create(FilePath, options);
            foreach (Tracked it in tracked)
            {
                it.IsSpawned = false;
                if (it.IsOfCast) it.Transform = null;
            }
            foreach (Watched it in watched) it.Last = default;
            cast.ForEach((id, target) =>
            {
                Track(id, target);
                byId[id].IsOfCast = true;
                Recorder.SetName(id, target.name);
            });
            if (cast.head != null) Recorder.SetRole(ReplayCast.HeadId, Role.Head);
            if (cast.leftHand != null) Recorder.SetRole(ReplayCast.LeftHandId, Role.LeftHand);
            if (cast.rightHand != null) Recorder.SetRole(ReplayCast.RightHandId, Role.RightHand);
            string scene = SceneManager.GetActiveScene().path;
            if (!string.IsNullOrEmpty(scene)) Recorder.SetScene(scene);
            Recorder.SetNote("build", Application.version);
            foreach (KeyValuePair<string, string> note in notes) Recorder.SetNote(note.Key, note.Value);
        }

        /// <summary>Waits until all is written. A failure is logged.</summary>
        public void StopRecording()
        {
            using Recorder ending = Recorder;
            Recorder = null;
            try
            {
                ending?.Stop();
            }
            catch (ButaiException failure)
            {
                Debug.LogException(failure, this);
            }
        }

        /// <summary>Records one more object, in place of any with this id. The asset is for a spawner.</summary>
        public void Track(ObjectId id, Transform target, AssetGuid asset = default)
        {
            Untrack(id);
            tracked.Add(byId[id] = new Tracked { Id = id, Transform = target, Asset = asset });
        }

        /// <summary>Despawns an object that goes on living.</summary>
        public void Untrack(ObjectId id)
        {
            if (!byId.Remove(id, out Tracked it)) return;
            if (it.IsSpawned) Recorder?.Despawn(Now, id);
            (it.Transform, it.IsSpawned) = (null, false);
        }

        /// <summary>Reads an input in each frame, and records it whenever it has changed.</summary>
        public void WatchInput(string channel, Func<ReplayInput> read) =>
            watched.Add(new Watched { Channel = channel, Read = read });

        /// <summary>Records one value of an input.</summary>
        public void RecordInput(string channel, ReplayInput value) => Recorder?.Input(Now, channel, value);

        /// <summary>Records that a property took a value.</summary>
        public void RecordProperty(ObjectId id, string path, string value) =>
            Recorder?.SetProperty(Now, id, path, value);

        /// <summary>Notes something, such as the <c>player</c>, in this recording and every later one.</summary>
        public void SetNote(string key, string text)
        {
            notes[key] = text;
            Recorder?.SetNote(key, text);
        }

        /// <summary>Names this moment.</summary>
        public void Mark(string text) => Recorder?.Marker(Now, text);

        /// <summary>The object has jumped, so playback does not slide it there.</summary>
        public void Teleport(ObjectId id) => Recorder?.Teleport(Now, id);

        /// <summary>Stops keeping frames and inputs.</summary>
        public void Pause() => Recorder?.Pause(Now);

        /// <summary>Ends a pause.</summary>
        public void Resume() => Recorder?.Resume(Now);

        /// <summary>Starts writing a rolling recording to a path from the persistent data folder.</summary>
        public Pending Save(string path) =>
            (Recorder ?? throw new InvalidOperationException("Nothing is being recorded.")).Save(Prepare(path));

        static string NewName() =>
            FormattableString.Invariant($"{DateTime.Now:yyyyMMdd-HHmmss}-{Guid.NewGuid().GetHashCode():x8}.replay");

        static string Prepare(string name)
        {
            string path = Path.Combine(Application.persistentDataPath, name);
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            return path;
        }

        void OnEnable()
        {
            if (recordOnEnable) StartRecording();
        }

        void OnDisable() => StopRecording();

        // A phone or headset may end a suspended game without another word.
        void OnApplicationPause(bool isPaused)
        {
            if (isPaused && FilePath != null) Recorder?.Flush().Dispose();
        }

        void LateUpdate()
        {
            double now = Now;
            FollowLives(now);
            if (Recorder == null) return;
            if (Recorder.IsDue(now)) RecordFrame(now);
            TellOfTrouble();
            for (int index = 0; index < watched.Count; index++)
            {
                Watched it = watched[index];
                ReplayInput value = it.Read();
                if (value.Shape != it.Last.Shape || !value.Numbers.Equals(it.Last.Numbers))
                    RecordInput(it.Channel, it.Last = value);
            }
        }

        // It also runs between recordings, so that destroyed objects do not pile up.
        void FollowLives(double now)
        {
            int alive = 0;
            for (int index = 0; index < tracked.Count; index++)
            {
                Tracked it = tracked[index];
                bool exists = it.Transform != null, isThere = exists && it.Transform.gameObject.activeInHierarchy;
                if (isThere && !it.IsSpawned) Recorder?.Spawn(now, it.Id, it.Asset);
                if (!isThere && it.IsSpawned) Recorder?.Despawn(now, it.Id);
                it.IsSpawned = isThere;
                if (exists) tracked[alive++] = it;
                else if (byId.TryGetValue(it.Id, out Tracked holder) && holder == it) byId.Remove(it.Id);
            }
            tracked.RemoveRange(alive, tracked.Count - alive);
        }

        void RecordFrame(double now)
        {
            if (ids.Length < tracked.Count)
                (ids, poses) = (new ObjectId[tracked.Capacity], new ReplayPose[tracked.Capacity]);
            int count = 0;
            foreach (Tracked it in tracked)
            {
                if (!it.IsSpawned) continue;
                ids[count] = it.Id;
                poses[count++] = it.Transform.GetReplayPose(isLocal);
            }
            Recorder.Frame(now, ids.AsSpan(0, count), poses.AsSpan(0, count));
        }

        void TellOfTrouble()
        {
            RecorderStatus status = Recorder.Status;
            bool lags = status.DroppedFrames + status.DroppedEvents > 0;
            if (status.HasFailed && !hasToldOfFailure) Debug.LogException(Recorder.Failure, this);
            if (lags && !hasToldOfLag)
                Debug.LogWarning("The recording is losing frames. Record fewer objects, or lower the rate.", this);
            (hasToldOfFailure, hasToldOfLag) = (status.HasFailed, lags);
        }
    }
}
