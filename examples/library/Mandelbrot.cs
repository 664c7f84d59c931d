// Fills a 512x512 array with Mandelbrot's escape counts. The runtime pins the array, and does not copy it.
using System;
using System.Linq;
using System.Runtime.InteropServices;

static class Mandelbrot
{
    const string Library = "lockstep";  // lockstep.dll, or liblockstep.so

    [StructLayout(LayoutKind.Sequential)]
    struct Request
    {
        public UIntPtr StructSize;
        public uint Width, Height, Iterations;
        public string CenterRe, CenterIm, Zoom;
        public IntPtr Location;
        public UIntPtr LocationBytes;
        public IntPtr PaletteFile;
        public UIntPtr PaletteFileBytes;
        public IntPtr Settings;
        public UIntPtr SettingCount;
    }

    // The text belongs to the library. As a `string` the runtime would free it.
    [DllImport(Library)] static extern IntPtr lockstep_last_error();
    [DllImport(Library)] static extern int lockstep_device_open(string spec, out IntPtr device);
    [DllImport(Library)] static extern void lockstep_device_close(IntPtr device);
    [DllImport(Library)] static extern int lockstep_mandelbrot_counts(
        IntPtr device, ref Request request, IntPtr options, [Out] uint[] counts, UIntPtr count, IntPtr result);

    static int Main()
    {
        var counts = new uint[512 * 512];
        var request = new Request
        {
            StructSize = (UIntPtr)Marshal.SizeOf<Request>(), Width = 512, Height = 512, Iterations = 1000
        };

        IntPtr device;
        int status = lockstep_device_open(null, out device);
        if (status == 0)
            status = lockstep_mandelbrot_counts(
                device, ref request, IntPtr.Zero, counts, (UIntPtr)counts.Length, IntPtr.Zero);
        lockstep_device_close(device);
        if (status != 0)
        {
            Console.Error.WriteLine("error: " + Marshal.PtrToStringAnsi(lockstep_last_error()));
            return 1;
        }

        Console.WriteLine($"{counts.Count(k => k == 1000)} pixels inside, {counts.Sum(k => k)} iterations");
        return 0;
    }
}
