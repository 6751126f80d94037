package io.migslot.executor.nvml;

import io.migslot.executor.driver.Device;
import io.migslot.executor.driver.Driver;
import io.migslot.executor.driver.DriverException;
import java.lang.foreign.Arena;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of NVML's counted initialisations. */
final class NvmlSession implements Driver.Session {
  private static final Logger log = LoggerFactory.getLogger(NvmlSession.class);

  private final Calls calls;
  private final Runnable afterClose;

  @SuppressWarnings("MustBeClosedChecker") // close() closes the arena.
  NvmlSession(Library initialised, Runnable afterClose) {
    this.calls = new Calls(initialised, Arena.ofConfined(), "list the GPUs");
    this.afterClose = afterClose;
  }

  @Override
  public List<String> gpus() {
    return List.copyOf(walk().keySet());
  }

  @Override
  public Optional<Device> gpu(String uuid) {
    return Optional.ofNullable(walk().get(uuid));
  }

  @Override
  public void close() {
    if (!calls.arena().scope().isAlive()) {
      return;
    }
    calls.arena().close();
    try {
      calls.about("close the driver").run(Symbol.SHUTDOWN);
    } finally {
      afterClose.run();
    }
  }

  /** A session that was open before the drain began still lists the GPU. No later one does. */
  void setDraining(PciAddress address, boolean on) {
    calls
        .about((on ? "drain " : "undrain ") + address)
        .run(Symbol.SET_DRAIN, address.struct(calls), on ? 1 : 0);
  }

  boolean draining(PciAddress address) {
    return calls
            .about("read the drain state of " + address)
            .number(Symbol.GET_DRAIN, address.struct(calls))
        == 1;
  }

  /** Ends every handle of this process, also those of other GPUs. */
  void discover(PciAddress address) {
    calls.about("discover " + address).run(Symbol.DISCOVER, address.struct(calls));
  }

  /** By index, because NVML's lookup by UUID is slow and fails if any other GPU is lost. */
  Map<String, NvmlDevice> walk() {
    var devices = new LinkedHashMap<String, NvmlDevice>();
    var count = calls.number(Symbol.GPU_COUNT);
    for (var index = 0; index < count; index++) {
      try {
        var handle = calls.handle(Symbol.GPU_BY_INDEX, index);
        var uuid = calls.text(Symbol.UUID, handle);
        devices.put(uuid, new NvmlDevice(calls, handle, uuid));
      } catch (DriverException e) {
        log.debug("GPU {} does not answer: {}", index, e.getMessage());
      }
    }
    return devices;
  }
}
