using System;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using Butai.Replay;
using static Program;

static class CoreTests
{
    const string Path = "run é.replay", Digits = "0123456789abcdef0011223344556677";
    static readonly ObjectId[] Ids = Enumerable.Range(-3, 40).Select(it => (ObjectId)it).ToArray();
    static readonly ObjectId Door = new ObjectId(5, 9);
    static readonly ReplayState State = new ReplayState();

    static ReplayPose[] Poses(int tick) => Ids.Select(id => new ReplayPose(
        new Vector3(tick, id.Object, MathF.Sin(tick)),
        Quaternion.CreateFromYawPitchRoll(tick * 0.1f, id.Object, 0),
        new Vector3(1, 2, 3))).ToArray();

    public static void Run()
    {
        Record();
        Play();
        Damage();
        Follow();
        Roll();
        AllocateNothing();
        Misuse();
        Forget();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Check(HandleOwner.Count == 0);
    }

    static void Record()
    {
        using var recorder = Recorder.Create(Path, new RecorderOptions { Rate = 8, IsLocal = true });
        for (int tick = 0; tick <= 80; tick++)
        {
            double now = tick / 8.0;
            if (tick == 8) recorder.Spawn(now, 7, AssetGuid.Parse(Digits));
            if (tick == 16) recorder.SetProperty(now, Door, "m_Color.r", "0.5");
            if (tick == 24) recorder.Marker(now, "舞台");
            if (tick == 64) recorder.Despawn(now, 7);
            recorder.Input(now, "stick", new ReplayInput(tick, 2));
            recorder.Input(now, "fire", tick % 2 == 0);
            Check(recorder.Frame(now, Ids, Poses(tick)) && !recorder.IsDue(now));
        }
        recorder.Stop();
        Check(recorder.Status.Frames == 81 && recorder.Status.StoredBytes == (ulong)new FileInfo(Path).Length);
        Check(recorder.Failure == null && Throws<ButaiException>(() => recorder.Pause(11)).Code == ErrorCode.Stale);
    }

    static void Play()
    {
        using var player = Player.Open(Path);
        RecordingInfo info = player.Info;
        Check(info.End == 10 && info.Poses == 81 * 40 && info.IsLocal && info.IsFinished && info.HasUnityAxes);
        for (int tick = 0; tick <= 80; tick++, player.Step(1))
        {
            player.Sample(State);
            Check(State.Ids.SequenceEqual(Ids) && State.Input("fire").IsDown == (tick % 2 == 0));
            Check(State.Poses.ToArray().SequenceEqual(Poses(tick)));
        }

        int next = 0;
        for (player.Seek(0); !player.HasEnded;)
            foreach (ReplayEvent it in player.Advance(1.3))
                if (it.Name == "stick") Check(it.Input.Numbers == new Vector3(next++, 2, 0));
        Check(next == 81);

        ReplayEvent[] rare = player.EventsBetween(0, 10).Where(it => it.Kind != EventKind.Input).ToArray();
        Check(rare.Length == 4 && rare[0].Asset.ToString() == Digits && rare[2].Name == "舞台" && rare[3].Id == 7);
        Check(rare[1].Id == Door && rare[1].Name == "m_Color.r" && rare[1].Value == "0.5" && rare[1].Time == 2);

        player.SeekFraction(0.5);
        Check(player.HasJumped && player.Properties().Single().Value == "0.5");
        player.Speed = -0.5;
        player.Advance(0.125);
        player.Bind(7, 700);
        player.Sample(State);
        Check(State.Ids.Length == 1 && State.Spawned[0].Id == 700 && !State.TryGetPose(7, out _));
        Check(State.TryGetPose(700, out ReplayPose ghost) && ghost.Position.X == 39.5f && ghost.Position.Y == 7);
    }

    static void Damage()
    {
        byte[] bytes = File.ReadAllBytes(Path);
        bytes[bytes.Length / 2] ^= 1;
        using var player = Player.FromBytes(bytes);
        player.Advance(10);
        Check(player.Warnings().Single().Contains("damaged"));
    }

    static void Follow()
    {
        using var recorder = Recorder.Create("live.replay");
        using var player = Player.Open("live.replay");
        recorder.Frame(3, Ids, Poses(0));
        using Pending written = recorder.Flush();
        written.Wait();
        Check(written.IsDone && player.Refresh() && player.Info.End == 3 && !player.Info.IsFinished);
    }

    static void Roll()
    {
        using var recorder = Recorder.Rolling(3, new RecorderOptions { Precision = Precision.Fine });
        for (int tick = 0; tick <= 100; tick++) recorder.Frame(tick / 5.0, Ids, Poses(tick));
        using Pending recent = recorder.Recent(), lost = recorder.Save("no/folder.replay");
        using Player player = recent.TakePlayer();
        Check(player.Info.Start >= 15 && player.Info.Start <= 17 && player.Info.Precision == Precision.Fine);
        Check(Throws<ButaiException>(lost.Wait).Code == ErrorCode.Io);
    }

    static void AllocateNothing()
    {
        using var recorder = Recorder.Rolling(1);
        using var player = Player.Open(Path);
        player.SetLooping(true);
        player.Seek(4);
        ReplayPose[] poses = Poses(0);
        double now = 0;
        Check(0 == Allocated(() =>
        {
            recorder.Input(now += 0.02, "trigger", 0.5f);
            recorder.Frame(now, Ids, poses);
            player.Advance(0.02);
            player.Sample(State);
        }));
    }

    static void Misuse()
    {
        Check(Throws<ButaiException>(() => Player.Open("absent.replay")).Message.Contains("absent.replay"));
        Throws<ButaiException>(() => Player.FromBytes(default));
        Throws<ButaiException>(() => AssetGuid.Parse("12"));
        Throws<ArgumentNullException>(() => Player.Open(null));
        Throws<ArgumentException>(() => Recorder.Create(Path + "\0.other"));
        var recorder = Recorder.Rolling(1);
        Throws<ArgumentException>(() => recorder.Frame(0, Ids, default));
        Check(Throws<ButaiException>(() => recorder.Input(0, "a", default)).Code == ErrorCode.Argument);
        recorder.Dispose();
        recorder.Dispose();
        Throws<ObjectDisposedException>(() => recorder.Marker(0, "late"));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Forget() => Recorder.Rolling(1);
}
