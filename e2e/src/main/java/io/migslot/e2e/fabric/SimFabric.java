package io.migslot.e2e.fabric;

import java.net.URI;
import java.util.List;

/** What every simulated fabric can do. It listens on loopback, and is thread-safe. */
public interface SimFabric extends AutoCloseable {
  /** Scheme, host and port. */
  URI url();

  /** Adds a machine that can reach the spares. */
  void addMachine(String name);

  /** Adds a free GPU, and returns the fabric's own id for it. */
  String addSpare(Card card);

  /**
   * Removes every card and edit, drops held requests, resets the switches and empties the log and
   * the counts. Machines and the password stay.
   */
  void clear();

  /** From now on, only this user and password are accepted. */
  void requireBasic(String user, String password);

  /** One line for each authenticated write. */
  List<String> log();

  /** How many times a GPU has been connected to a machine. */
  int attaches();

  /** While down, every connection is closed with no reply and no effect. */
  void down(boolean down);

  @Override
  void close();
}
