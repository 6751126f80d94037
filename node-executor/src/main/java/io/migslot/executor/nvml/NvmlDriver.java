package io.migslot.executor.nvml;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.migslot.executor.driver.Driver;
import io.migslot.executor.driver.DriverException;
import io.migslot.executor.driver.DriverFinder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** NVIDIA's driver, through NVML and nvidia-smi. Nothing is loaded before the first use. */
public final class NvmlDriver implements Driver {
  /**
   * How long to wait.
   *
   * @param close for sessions to close, and for late work to undo itself
   * @param afresh for sessions to close, where it is only better if they do
   * @param hotPlug for a removal, a restoration or a rescan
   */
  record Deadlines(Duration close, Duration afresh, Duration reset, Duration hotPlug) {}

  static final Pattern GPU_UUID =
      Pattern.compile("GPU-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /**
   * Sessions read, and work that needs them closed writes. Static, because the driver counts
   * clients by process. Fair, so that overlapping sessions cannot starve a writer.
   */
  private static final ReentrantReadWriteLock CLIENTS = new ReentrantReadWriteLock(true);

  private final Loader loader;
  private final Deadlines deadlines;
  private final Kernel kernel;
  private final Smi smi;
  private final HotPlug hotPlug;
  private final Watchdog watchdog;

  /** The kernel's {@code proc} is expected beside {@code sysfs}, as it is beside {@code /sys}. */
  public NvmlDriver(DriverFinder finder, Path sysfs) {
    this(
        finder,
        sysfs,
        new Deadlines(
            Duration.ofSeconds(30),
            Duration.ofSeconds(2),
            Duration.ofSeconds(90),
            Duration.ofSeconds(60)));
  }

  NvmlDriver(DriverFinder finder, Path sysfs, Deadlines deadlines) {
    this.loader = new Loader(finder);
    this.deadlines = deadlines;
    this.kernel = new Kernel(sysfs);
    this.smi = new Smi(finder);
    // Its sessions take no lock: the thread that waits for it holds that. Nor does letting
    // go refuse them, or a removal under way could not be undone.
    this.hotPlug =
        new HotPlug(kernel, smi, () -> new NvmlSession(loader.initialise(), loader::uncount));
    this.watchdog = new Watchdog(deadlines.hotPlug(), deadlines.close());
  }

  @Override
  public Session open() {
    loader.requireAllowed();
    CLIENTS.readLock().lock();
    try {
      loader.requireAllowed();
      return new NvmlSession(loader.initialise(), this::release);
    } catch (RuntimeException | Error e) {
      CLIENTS.readLock().unlock();
      throw e;
    }
  }

  @Override
  public Session openAfresh() {
    loader.requireAllowed();
    try {
      if (CLIENTS.getReadHoldCount() == 0
          && CLIENTS.writeLock().tryLock(deadlines.afresh().toMillis(), MILLISECONDS)) {
        // The count has been zero, so whoever opens first from now on sees every GPU.
        CLIENTS.writeLock().unlock();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return open();
  }

  @Override
  public void reset(String gpuUuid) {
    attempt(
        "reset " + gpuUuid,
        () -> {
          requireUuid(gpuUuid);
          alone(() -> smi.reset(gpuUuid, deadlines.reset()));
        });
  }

  @Override
  public void remove(String gpuUuid, String pciAddress) {
    plug("remove", gpuUuid, pciAddress, hotPlug::remove);
  }

  @Override
  public void restore(String gpuUuid, String pciAddress) {
    plug("restore", gpuUuid, pciAddress, hotPlug::restore);
  }

  @Override
  public void rescan() {
    attempt("rescan the PCI bus", () -> watchdog.run("bus", kernel::rescan));
  }

  @Override
  public void letGo(@Nullable String why) {
    loader.letGo(why);
  }

  private void plug(
      String verb, String gpuUuid, String pciAddress, BiConsumer<String, PciAddress> change) {
    attempt(
        verb + " " + gpuUuid,
        () -> {
          requireUuid(gpuUuid);
          // As the driver spells it. Any other spelling would pass for a GPU that has gone.
          var uuid = "GPU" + gpuUuid.substring(3).toLowerCase(Locale.ROOT);
          var address =
              PciAddress.parse(pciAddress)
                  .orElseThrow(
                      () ->
                          new DriverException(
                              "'"
                                  + pciAddress
                                  + "' is not a GPU's PCI address, such as 0000:3b:00.0"));
          alone(() -> watchdog.run(uuid, () -> change.accept(uuid, address)));
        });
  }

  /** nvidia-smi would also take an index or a list, and so reach other GPUs. */
  private static void requireUuid(String gpuUuid) {
    if (!GPU_UUID.matcher(gpuUuid).matches()) {
      throw new DriverException("not one GPU's UUID, as nvidia-smi -L prints it");
    }
  }

  private void alone(Watchdog.Work work) throws InterruptedException {
    loader.requireAllowed();
    if (CLIENTS.getReadHoldCount() > 0) {
      throw new DriverException("close this thread's driver session first");
    }
    var wait = deadlines.close().toMillis();
    if (!CLIENTS.writeLock().tryLock(wait, MILLISECONDS)) {
      throw new DriverException("a driver session was still open after " + wait + " ms");
    }
    try {
      loader.requireAllowed();
      work.run();
    } finally {
      CLIENTS.writeLock().unlock();
    }
  }

  private static void attempt(String action, Watchdog.Work work) {
    try {
      work.run();
    } catch (DriverException e) {
      throw new DriverException(action + ": " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DriverException(action + ": interrupted", e);
    }
  }

  private void release() {
    loader.uncount();
    CLIENTS.readLock().unlock();
  }
}
