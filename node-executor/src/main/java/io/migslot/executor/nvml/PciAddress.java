package io.migslot.executor.nvml;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.regex.Pattern;

/** Where a GPU is on the bus. NVML knows only function 0. */
record PciAddress(int domain, int bus, int device) {
  // nvmlPciInfo_t
  static final int STRUCT_BYTES = 68;
  private static final int LEGACY_TEXT = 0;
  private static final int DOMAIN = 16;
  private static final int BUS = 20;
  private static final int DEVICE = 24;
  private static final int TEXT = 36;

  private static final Pattern SYSFS_FORM =
      Pattern.compile("((?:[1-9a-f][0-9a-f]{0,3})?[0-9a-f]{4}):([0-9a-f]{2}):([01][0-9a-f])\\.0");

  /** All zeros is no GPU's address: a discovery takes it to mean everywhere. */
  static Optional<PciAddress> parse(String text) {
    var parts = SYSFS_FORM.matcher(text);
    if (!parts.matches() || text.equals("0000:00:00.0")) {
      return Optional.empty();
    }
    return Optional.of(
        new PciAddress(hex(parts.group(1)), hex(parts.group(2)), hex(parts.group(3))));
  }

  static PciAddress read(MemorySegment struct) {
    return new PciAddress(
        struct.get(JAVA_INT, DOMAIN), struct.get(JAVA_INT, BUS), struct.get(JAVA_INT, DEVICE));
  }

  /** With the texts too, since only for a discovery does NVIDIA say which fields are read. */
  MemorySegment struct(Calls calls) {
    var struct = calls.buffer(STRUCT_BYTES);
    struct.setString(LEGACY_TEXT, "%04X:%02X:%02X.0".formatted(domain & 0xffff, bus, device));
    struct.set(JAVA_INT, DOMAIN, domain);
    struct.set(JAVA_INT, BUS, bus);
    struct.set(JAVA_INT, DEVICE, device);
    struct.setString(TEXT, "%08X:%02X:%02X.0".formatted(domain, bus, device));
    return struct;
  }

  @Override
  public String toString() {
    return "%04x:%02x:%02x.0".formatted(domain, bus, device);
  }

  private static int hex(String digits) {
    return Integer.parseUnsignedInt(digits, 16);
  }
}
