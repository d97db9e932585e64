using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Butai.Replay;
using UnityEngine;
using static Program;

static class ComponentTests
{
    static readonly AssetGuid Bullet = AssetGuid.Parse("000000000000000000000000000000b1");

    static Transform Make(Transform parent = null)
    {
        Transform made = new GameObject().transform;
        made.parent = parent;
        return made;
    }

    // One of the private methods that Unity calls by name.
    static Action Message(MonoBehaviour target, string name) =>
        target.GetType().GetMethod(name, BindingFlags.NonPublic | BindingFlags.Instance).CreateDelegate<Action>(target);

    static bool Near(float a, float b) => Math.Abs(a - b) < 1e-3;

    public static void Run()
    {
        Time.deltaTime = 0.125f;
        foreach (bool isLocal in new[] { false, true })
        {
            Record(isLocal);
            Play();
        }
        KillCam();
        Check(Debug.Logged.Count == 0);
        Damage();
    }

    // From 100 s to 108 s. The rig's x is the tick, and the head is 2 above it.
    static void Record(bool isLocal)
    {
        Transform rig = Make(), head = Make(rig), crate = Make(), bullet = Make();
        (rig.localScale, head.localPosition) = (new Vector3(2, 2, 2), new Vector3(0, 1, 0));
        var recorder = new GameObject().AddComponent<ReplayRecorder>();
        (recorder.file, recorder.localSpace, recorder.cast.head) = ("runs/one.replay", isLocal, head);
        recorder.cast.objects.AddRange(new[] { rig, null, crate });
        int tick = 0;
        recorder.WatchInput("fire", () => tick >= 16 && tick < 20);
        recorder.Mark("ignored");
        recorder.SetNote("player", "Kit");
        head.name = "Visor";
        Message(recorder, "OnEnable")();
        for (; tick <= 64; tick++)
        {
            Time.timeAsDouble = 100 + tick / 8.0;
            rig.localPosition = new Vector3(tick, 0, 0);
            if (tick == 16) recorder.Track(50, bullet, Bullet);
            if (tick == 24) recorder.RecordProperty(0, "health", "3");
            if (tick == 32) UnityEngine.Object.Destroy(bullet.gameObject);
            crate.gameObject.SetActive(tick < 8 || tick >= 40);
            Message(recorder, "LateUpdate")();
        }
        Message(recorder, "OnDisable")();
    }

    static void Play()
    {
        Transform rig = Make(), head = Make(rig), crate = Make();
        var player = new GameObject().AddComponent<ReplayPlayer>();
        (player.file, player.cast.head) = ("runs/one.replay", head);
        player.cast.objects.Add(rig);
        player.Bind(2, crate);
        var (bullets, events, jumps) = (new List<Transform>(), new List<ReplayEvent>(), 0);
        player.Spawner = (id, asset) =>
        {
            Check(id == 50 && asset.Equals(Bullet));
            bullets.Add(Make());
            return bullets[^1];
        };
        player.Passed += events.Add;
        player.Jumped += () => jumps++;
        Action update = Message(player, "Update");
        Message(player, "OnEnable")();
        for (int tick = 1; tick <= 64; tick++)
        {
            update();
            Check(Near(head.position.x, tick) && Near(head.position.y, 2) && head.lossyScale.x == 2);
            Check(crate.gameObject.activeSelf == (tick < 8 || tick >= 40));
            Check(bullets.Count(it => it != null) == (tick >= 16 && tick < 32 ? 1 : 0));
        }
        var presses = events.Where(it => it.Kind == EventKind.Input).Select(it => (it.Time, it.Input.IsDown));
        Check(presses.SequenceEqual(new[] { (100.0, false), (102, true), (102.5, false) }));
        Check(events.Single(it => it.Kind == EventKind.Patch).Value == "3" && jumps == 2 && player.Player.HasEnded);

        (player.startFraction, player.startSeconds, player.speed, player.loop) = (0.5f, -1, -2, true);
        player.Play();
        Check(Near(rig.position.x, 24) && bullets.Count == 2 && !crate.gameObject.activeSelf);
        for (int count = 0; count < 13; count++) update();
        Check(Near(rig.position.x, 62) && bullets[1] == null);

        // A listener may end playback, and the game may destroy what is being moved.
        UnityEngine.Object.Destroy(crate.gameObject);
        player.Passed += _ => player.Stop();
        player.Step(-40);
        update();
        Check(player.Player == null && bullets.Count == 3 && bullets[2] == null);
    }

    static void KillCam()
    {
        Transform hand = Make(), ghost = Make();
        var recorder = new GameObject().AddComponent<ReplayRecorder>();
        (recorder.rollingSeconds, recorder.cast.leftHand) = (10, hand);
        recorder.WatchInput("grip", () => hand.localPosition.x);
        recorder.StartRecording();
        Action record = Message(recorder, "LateUpdate");
        Check(0 == Allocated(() =>
        {
            Time.timeAsDouble += 0.125;
            hand.localPosition = new Vector3(hand.localPosition.x + 1, 0, 0);
            record();
        }));
        using Pending recent = recorder.Recorder.Recent(), saved = recorder.Save("clips/last.replay");
        saved.Wait();
        recorder.StopRecording();

        var player = ghost.gameObject.AddComponent<ReplayPlayer>();
        (player.cast.leftHand, player.startFraction, player.startSeconds, player.speed) = (ghost, 1, -5, 0.125f);
        player.Play(recent.TakePlayer());
        Check(Near(ghost.position.x, 210) && player.State.Input("grip").Numbers.X == 210);
        Check(0 == Allocated(Message(player, "Update")) && File.Exists("clips/last.replay"));
        player.Stop();
    }

    static void Damage()
    {
        byte[] bytes = File.ReadAllBytes("clips/last.replay");
        bytes[bytes.Length / 2] ^= 1;
        var player = new GameObject().AddComponent<ReplayPlayer>();
        player.Play(Player.FromBytes(bytes));
        player.Step(1000);
        player.Step(-1000);
        Check(Debug.Logged.Single().Contains("damaged"));
        player.Stop();
    }
}
