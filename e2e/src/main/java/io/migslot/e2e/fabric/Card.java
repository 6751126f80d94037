package io.migslot.e2e.fabric;

/** An NVIDIA GPU. Its PCI device id is four lower-case hex digits. */
public record Card(String modelKey, String pciDeviceId, String uuid, String serial) {
  public Card {
    if (!pciDeviceId.matches("[0-9a-f]{4}")) {
      throw new IllegalArgumentException(
          "PCI device id '" + pciDeviceId + "' is not four lower-case hex digits");
    }
  }
}
