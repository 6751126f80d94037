package io.migslot.e2e.fabric;

import java.util.List;

/** Notes each change as the machine's name and the GPU's UUID. */
record RecordingHosts(List<String> plugged, List<String> unplugged) implements Hosts {
  @Override
  public void plug(String machine, Card card) {
    plugged.add(machine + " " + card.uuid());
  }

  @Override
  public void unplug(String machine, Card card) {
    unplugged.add(machine + " " + card.uuid());
  }
}
