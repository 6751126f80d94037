package io.migslot.placement.fabric.redfish;

/** A path, with any query, on the service's own origin. A final slash makes no difference. */
record Link(String path) {
  @Override
  public boolean equals(Object other) {
    return other instanceof Link link && key().equals(link.key());
  }

  @Override
  public int hashCode() {
    return key().hashCode();
  }

  private String key() {
    return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
  }
}
