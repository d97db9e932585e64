using System;
using System.IO;
using System.Runtime.CompilerServices;
using Butai.Replay;

static class Program
{
    public static void Check(bool holds, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new Exception($"{file}:{line}: the check failed");
    }

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T expected)
        {
            return expected;
        }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    // The bytes that many frames allocate, once the first have made room.
    public static long Allocated(Action frame)
    {
        for (int count = 0; count < 50; count++) frame();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int count = 0; count < 200; count++) frame();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    static int Main()
    {
        try
        {
            File.WriteAllText("layouts.cpp", Layouts.Assertions());
            CoreTests.Run();
            ComponentTests.Run();
            Check(HandleOwner.Count == 0);
        }
        catch (Exception failure)
        {
            Console.Error.WriteLine(failure);
            return 1;
        }
        Console.WriteLine("passed");
        return 0;
    }
}
