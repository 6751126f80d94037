package io.migslot.executor.driver;

import java.util.List;
import java.util.Optional;

/** This node's GPU driver. Thread-safe; every failure is a {@link DriverException}. */
public interface Driver {
  /**
   * Opens the driver for one batch of work, to be used and closed by the calling thread. Close it
   * promptly: an open session blocks resets and hides GPUs that arrive later.
   */
  Session open();

  /**
   * Resets this one GPU, once every session of this process has closed. The caller must have none
   * open. Fails, rather than waiting for ever, if one stays open or the reset hangs.
   */
  void reset(String gpuUuid);

  /** Devices are valid until it closes. */
  interface Session extends AutoCloseable {
    /** The UUIDs of the GPUs that answer. One lost or forbidden GPU hides no other. */
    List<String> gpus();

    /** Empty if no GPU that answers has this UUID. */
    Optional<Device> gpu(String uuid);

    @Override
    void close();
  }
}
