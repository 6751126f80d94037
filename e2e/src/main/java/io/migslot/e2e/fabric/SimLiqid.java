package io.migslot.e2e.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A stateful Liqid Director on loopback: the GPUs, groups and machines of REST API v2. What a real
 * Director is not known to do is a switch, whose first value is the default. Every error code,
 * status and text is invented. Thread-safe.
 */
public final class SimLiqid implements SimFabric {
  /** How a refusal is delivered. */
  public enum Errors {
    STATUS_WITH_ENVELOPE,
    OK_WITH_CODE,
    NOT_JSON
  }

  /** How a reprogram ends. A failed one connects nothing and leaves the edit open. */
  public enum Commit {
    IMMEDIATE,
    ACCEPTED_THEN_SUCCESS,
    ACCEPTED_THEN_FAILURE,
    ACCEPTED_THEN_404
  }

  /** What a GPU's {@code serial_num} holds. */
  public enum Serials {
    REAL,
    NOT_APPLICABLE,
    NULL
  }

  /** The writes of a fabric edit. */
  public enum Step {
    OPEN,
    STAGE,
    COMMIT,
    CANCEL
  }

  /** Relative to a write taking effect. */
  public enum When {
    BEFORE,
    AFTER
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final Switches switches = new Switches();
  private final Topology topology;
  private final DirectorApi api;

  private SimLiqid(HttpServer server, Hosts hosts) {
    this.server = server;
    this.topology = new Topology(hosts, switches);
    this.api = new DirectorApi(url(), topology, switches);
    server.createContext("/", api);
    server.setExecutor(threads);
    server.start();
  }

  /** Port 0 takes any free one. */
  public static SimLiqid start(int port, Hosts hosts) {
    try {
      return new SimLiqid(
          HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port), 0),
          hosts);
    } catch (IOException e) {
      throw new UncheckedIOException("start the simulated Director on port " + port + ": " + e, e);
    }
  }

  /** Scheme, host and port. */
  @Override
  public URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Adds a machine to the group that holds the spares. */
  @Override
  public void addMachine(String name) {
    topology.addMachine(name, Topology.MAIN_GROUP);
  }

  /** Adds a machine that can reach no spare. */
  public void addMachineInOtherGroup(String name) {
    topology.addMachine(name, Topology.OTHER_GROUP);
  }

  /** Adds a GPU to the group's free pool, and returns its {@code dev_id} as bare lower-case hex. */
  @Override
  public String addSpare(Card card) {
    return Long.toHexString(topology.addGpu(card, new Topology.Place.Free(Topology.MAIN_GROUP)));
  }

  /** Like {@link #addSpare}, but the GPU is in no group. */
  public String addToSystemPool(Card card) {
    return Long.toHexString(topology.addGpu(card, new Topology.Place.SystemPool()));
  }

  /**
   * Removes every card and edit, drops held requests, resets the switches and empties the log and
   * the count of attaches. Machines and the password stay.
   */
  @Override
  public void clear() {
    switches.reset();
    topology.clear();
    api.clear();
  }

  @Override
  public void requireBasic(String user, String password) {
    api.require(
        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
  }

  /** One line per authenticated write, such as {@code POST relate/gpu gpu0 gpu-a: ok}. */
  @Override
  public List<String> log() {
    return api.log();
  }

  /** How many times a commit has connected a GPU to a machine. */
  @Override
  public int attaches() {
    return topology.attaches();
  }

  /** Whether any edit is open, an administrator's included. */
  public boolean editOpen() {
    return topology.editOpen();
  }

  public void errors(Errors errors) {
    switches.errors = errors;
  }

  public void commit(Commit commit) {
    switches.commit = commit;
  }

  public void serials(Serials serials) {
    switches.serials = serials;
  }

  /** Whether {@code predevice} for a group leaves out the GPUs that are on its machines. */
  public void groupListsFreeOnly(boolean freeOnly) {
    switches.groupListsFreeOnly = freeOnly;
  }

  /** Whether reads show staged changes before their commit. */
  public void stagedVisible(boolean visible) {
    switches.stagedVisible = visible;
  }

  /** While down, every connection is closed with no reply and no effect. */
  @Override
  public void down(boolean down) {
    switches.down = down;
  }

  /** Whether an attach succeeds in the fabric without reaching {@link Hosts}. */
  public void hostNeverSees(boolean never) {
    switches.hostNeverSees = never;
  }

  /** The next such write is carried out, and its connection is closed with no reply. */
  public void loseReplyAfter(Step step) {
    switches.loseReplyAfter(step);
  }

  /** Holds the next such write. Later ones pass. */
  public Gate hold(Step step, When when) {
    return switches.hold(step, when);
  }

  /** Opens an edit that never expires. As on a Director, any client could close it. */
  public void openAdministratorEdit(String machine) {
    topology.openAsAdministrator(machine);
  }

  public void closeAdministratorEdit() {
    topology.closeAsAdministrator();
  }

  /** Whether a client has cancelled, or committed, an administrator's edit. */
  public boolean administratorEditCancelled() {
    return topology.administratorOverruled();
  }

  @Override
  public void close() {
    switches.reset();
    server.stop(0);
    threads.shutdownNow();
  }
}
