package io.migslot.executor.driver;

import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says where the driver is. Ask at each use: a driver container starts late, and is replaced.
 *
 * @param fixed the administrator's answer, as a path of ours
 */
public record DriverFinder(Root host, @Nullable Path fixed) {
  public static final String OPERATOR_REPORT = "/run/nvidia/validations/driver-ready";
  private static final String REPORTED_ROOT = "NVIDIA_DRIVER_ROOT=";
  private static final String OPERATOR_ROOT = "/run/nvidia/driver";

  public static DriverFinder at(Path driverRoot) {
    return new DriverFinder(new Root(Path.of("/")), driverRoot);
  }

  public DriverFiles find() {
    if (fixed != null) return DriverFiles.under(fixed);
    var usual = Stream.of(OPERATOR_ROOT, "/").map(host::resolve).map(DriverFiles::under);
    // The report can outlive the driver container that it describes.
    return Stream.concat(reported().stream(), usual)
        .filter(DriverFiles::installed)
        .findFirst()
        .orElseThrow(
            () ->
                new DriverException(
                    ("no %s on the host at %s, nor in its %s; install the NVIDIA driver or wait for"
                            + " its container, or set migslot.host-root or migslot.driver-root")
                        .formatted(DriverFiles.NVML, host.path(), OPERATOR_ROOT)));
  }

  private Optional<DriverFiles> reported() {
    return host.read(OPERATOR_REPORT)
        .orElse("")
        .lines()
        .filter(line -> line.startsWith(REPORTED_ROOT + "/"))
        .map(
            line -> DriverFiles.under(host.resolve(line.substring(REPORTED_ROOT.length()).strip())))
        .findFirst();
  }
}
