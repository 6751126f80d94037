package io.migslot.e2e.cluster;

import io.migslot.e2e.driver.SimDriver;
import io.migslot.e2e.fabric.Card;
import io.migslot.e2e.fabric.Hosts;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Joins the simulated fabrics to the nodes' simulated drivers. Thread-safe. */
public final class HostPorts implements Hosts {
  /** When a host sees a GPU that the fabric has connected. */
  public enum Arrival {
    AT_ONCE,
    AFTER_RESCAN,
    /** Never, unless a test takes it from {@link #withheld} and plugs it in. */
    WITHHELD
  }

  private final Function<String, SimDriver> drivers;
  private final List<Card> withheld = new CopyOnWriteArrayList<>();
  private volatile Arrival arrival = Arrival.AT_ONCE;

  HostPorts(Function<String, SimDriver> drivers) {
    this.drivers = drivers;
  }

  public void arrival(Arrival next) {
    arrival = next;
  }

  public List<Card> withheld() {
    return List.copyOf(withheld);
  }

  void clear() {
    arrival = Arrival.AT_ONCE;
    withheld.clear();
  }

  @Override
  public void plug(String machine, Card card) {
    var driver = drivers.apply(machine);
    switch (arrival) {
      case AT_ONCE -> driver.plug(card.modelKey(), card.uuid(), card.serial());
      case AFTER_RESCAN -> driver.plugUnseen(card.modelKey(), card.uuid(), card.serial());
      case WITHHELD -> withheld.add(card);
    }
  }

  @Override
  public void unplug(String machine, Card card) {
    withheld.remove(card);
    drivers.apply(machine).unplug(card.uuid());
  }
}
