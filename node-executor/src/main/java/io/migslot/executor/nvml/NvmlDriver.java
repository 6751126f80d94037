package io.migslot.executor.nvml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.migslot.executor.driver.Driver;
import io.migslot.executor.driver.DriverException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** NVIDIA's driver, through NVML and nvidia-smi. Nothing is loaded before the first use. */
public final class NvmlDriver implements Driver {
  private static final Pattern GPU_UUID =
      Pattern.compile("GPU-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** Lets NVML start on a node whose GPUs are all still in the fabric's pool. */
  private static final int INIT_WITH_NO_GPUS = 1;

  /** Sessions read and a reset writes. Static, because the driver counts clients by process. */
  private static final ReentrantReadWriteLock CLIENTS = new ReentrantReadWriteLock(true);

  private final DriverRoot root;
  private final Duration closeDeadline;
  private final Duration resetDeadline;

  // Guarded by this.
  private @Nullable Library library;
  private int sessions;

  public NvmlDriver(Path driverRoot) {
    this(driverRoot, Duration.ofSeconds(30), Duration.ofSeconds(90));
  }

  NvmlDriver(Path driverRoot, Duration closeDeadline, Duration resetDeadline) {
    this.root = new DriverRoot(driverRoot);
    this.closeDeadline = closeDeadline;
    this.resetDeadline = resetDeadline;
  }

  @Override
  public Session open() {
    CLIENTS.readLock().lock();
    try {
      return new NvmlSession(initialise(), this::release);
    } catch (RuntimeException | Error e) {
      CLIENTS.readLock().unlock();
      throw e;
    }
  }

  @Override
  public void reset(String gpuUuid) {
    var action = "reset " + gpuUuid + ": ";
    // nvidia-smi would also take an index or a list, and so reach other GPUs.
    if (!GPU_UUID.matcher(gpuUuid).matches()) {
      throw new DriverException(action + "not one GPU's UUID, as nvidia-smi -L prints it");
    }
    if (CLIENTS.getReadHoldCount() > 0) {
      throw new DriverException(action + "close this thread's driver session first");
    }
    var smi = root.smi("--gpu-reset", "-i", gpuUuid).redirectErrorStream(true);
    try {
      if (!CLIENTS.writeLock().tryLock(closeDeadline.toMillis(), MILLISECONDS)) {
        throw new DriverException(
            action + "a driver session was still open after " + closeDeadline.toMillis() + " ms");
      }
      try {
        run(smi, action);
      } finally {
        CLIENTS.writeLock().unlock();
      }
    } catch (IOException e) {
      throw new DriverException(action + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DriverException(action + "interrupted", e);
    }
  }

  private void run(ProcessBuilder smi, String action) throws IOException, InterruptedException {
    var process = smi.start();
    try {
      if (!process.waitFor(resetDeadline.toMillis(), MILLISECONDS)) {
        throw new DriverException(
            action + "nvidia-smi did not finish in " + resetDeadline.toMillis() + " ms");
      }
      if (process.exitValue() != 0) {
        // Only what is there: reading to the end could wait on a child that kept the pipe.
        var output = process.getInputStream();
        var text = new String(output.readNBytes(Math.min(output.available(), 2000)), UTF_8);
        var words = text.strip().replaceAll("\\s+", " ");
        throw new DriverException(
            action + "nvidia-smi exited with " + process.exitValue() + ": " + words);
      }
    } finally {
      process.destroyForcibly();
    }
  }

  private synchronized Library initialise() {
    var loaded = library != null ? library : new Library(root.library());
    library = loaded;
    var status = loaded.call(Symbol.INIT, INIT_WITH_NO_GPUS);
    if (status != Status.SUCCESS) {
      var cause = loaded.describe(status) + Status.advice(status);
      if (sessions == 0) {
        // After a driver upgrade only the new library will work, so load it afresh next time.
        library = null;
        loaded.close();
      }
      throw new DriverException("open the driver under " + root.path() + ": " + cause);
    }
    sessions++;
    return loaded;
  }

  private void release() {
    synchronized (this) {
      sessions--;
    }
    CLIENTS.readLock().unlock();
  }
}
