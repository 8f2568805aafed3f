import { randomBytes, randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { GossipService } from '@eventstore/db-client/generated/gossip_grpc_pb.js';
import { ClusterInfo, EndPoint, MemberInfo } from '@eventstore/db-client/generated/gossip_pb.js';
import { ServerFeaturesService } from '@eventstore/db-client/generated/serverfeatures_grpc_pb.js';
import { StreamIdentifier, UUID } from '@eventstore/db-client/generated/shared_pb.js';
import { StreamsService } from '@eventstore/db-client/generated/streams_grpc_pb.js';
import { AppendResp, ReadReq, ReadResp, type AppendReq } from '@eventstore/db-client/generated/streams_pb.js';
import * as grpc from '@grpc/grpc-js';
import { onCleanup } from './cleanup.js';
import {
  EventStoreDbLog,
  type ExpectedRevision,
  type LoggedEvent,
  type ProposedEvent,
} from './eventstoredb-log.js';

const MAX_APPEND_BYTES = 1024 * 1024;

type ReadCall = grpc.ServerWritableStream<ReadReq, ReadResp>;

/** A new ledger on the real server that TFLEDGER_TEST_ESDB_URL names, or else on a test server. */
export async function emptyEventStoreDbUrl(): Promise<string> {
  const real = process.env.TFLEDGER_TEST_ESDB_URL;
  if (!real) return (await EventStoreDbTestServer.start()).url;
  return `${real}${real.includes('?') ? '&' : '?'}namespace=test_${randomBytes(8).toString('hex')}`;
}

/** A stand-in for EventStoreDB, built from the service definitions of its client. */
export class EventStoreDbTestServer {
  /** How long a write that has taken its revision stays unreadable and unanswered, as while it is replicated. */
  commitLagMs = 0;
  /** `silent` takes calls and never answers; `lose-replies` commits appends and then reports a failure; `leaderless` gossips of no live node. */
  fault: 'silent' | 'lose-replies' | 'leaderless' | undefined;
  /** For each read that it took while silent, the way to fail it. */
  readonly unanswered: (() => void)[] = [];
  gossips = 0;
  readonly subscriptions = new Map<ReadCall, RegExp>();
  private server!: grpc.Server;
  private port = 0;

  private isAlive = false;

  /** The first of `cluster` leads. */
  private constructor(
    readonly log: EventStoreDbLog,
    private readonly cluster: EventStoreDbTestServer[],
  ) {}

  static async start(): Promise<EventStoreDbTestServer> {
    return (await EventStoreDbTestServer.startCluster(1))[0]!;
  }

  /** Nodes that share one log, the leader first. */
  static async startCluster(size: number): Promise<EventStoreDbTestServer[]> {
    const [log, cluster] = [new EventStoreDbLog(), [] as EventStoreDbTestServer[]];
    while (cluster.length < size) cluster.push(new EventStoreDbTestServer(log, cluster));
    await Promise.all(cluster.map((node) => node.resume()));
    return [...cluster];
  }

  get host(): string {
    return `127.0.0.1:${this.port}`;
  }

  get url(): string {
    return `esdb://${this.host}?tls=false`;
  }

  winElection(): void {
    this.cluster.unshift(...this.cluster.splice(this.cluster.indexOf(this), 1));
  }

  async stop(): Promise<void> {
    this.isAlive = false;
    this.server.forceShutdown();
  }

  /** Starts on the same port and data. */
  async resume(): Promise<void> {
    this.server = new grpc.Server();
    this.server.addService(StreamsService, {
      read: (call: ReadCall) => {
        const redirect = this.redirect(call.metadata);
        if (redirect) call.emit('error', redirect);
        else this.read(call);
      },
      append: (
        call: grpc.ServerReadableStream<AppendReq, AppendResp>,
        reply: grpc.sendUnaryData<AppendResp>,
      ) => {
        const requests: AppendReq[] = [];
        call
          .on('data', (request) => requests.push(request))
          .on('end', () => {
            const redirect = this.redirect(call.metadata);
            if (redirect) reply(redirect);
            else this.append(requests, reply);
          });
      },
    });
    this.server.addService(GossipService, {
      read: (_: unknown, reply: grpc.sendUnaryData<ClusterInfo>) => {
        this.gossips++;
        reply(null, new ClusterInfo().setMembersList(this.cluster.map((node) => node.member())));
      },
    });
    // The client would remember this failure and never append again, so the adapter must not let it ask.
    this.server.addService(ServerFeaturesService, {
      getSupportedMethods: (_: unknown, reply: grpc.sendUnaryData<never>) =>
        reply({ code: grpc.status.INTERNAL }),
    });
    const bind = promisify(this.server.bindAsync.bind(this.server));
    this.port = await bind(`127.0.0.1:${this.port}`, grpc.ServerCredentials.createInsecure());
    this.isAlive = true;
    onCleanup(() => this.stop());
  }

  private member(): MemberInfo {
    const { LEADER, FOLLOWER } = MemberInfo.VNodeState;
    return new MemberInfo()
      .setInstanceId(new UUID().setString(randomUUID()))
      .setState(this.cluster[0] === this ? LEADER : FOLLOWER)
      .setIsAlive(this.isAlive && this.fault !== 'leaderless')
      .setHttpEndPoint(new EndPoint().setAddress('127.0.0.1').setPort(this.port));
  }

  /** A follower's answer to a call that requires the leader. */
  private redirect(headers: grpc.Metadata): Partial<grpc.StatusObject> | undefined {
    const leader = this.cluster[0]!;
    if (leader === this || headers.get('requires-leader')[0] !== 'true') return undefined;
    const metadata = new grpc.Metadata();
    metadata.set('exception', 'not-leader');
    metadata.set('leader-endpoint-host', '127.0.0.1');
    metadata.set('leader-endpoint-port', String(leader.port));
    return { code: grpc.status.NOT_FOUND, details: 'Leader info available', metadata };
  }

  private append([header, ...messages]: AppendReq[], reply: grpc.sendUnaryData<AppendResp>): void {
    if (this.fault === 'silent' || messages.length === 0) return;
    const options = header!.getOptions()!;
    const events = messages.map((message) => proposedEvent(message.getProposedMessage()!));
    const bytes = events.reduce((sum, e) => sum + e.data.length + e.metadata.length + e.type.length * 2, 0);
    if (bytes > MAX_APPEND_BYTES) {
      const metadata = new grpc.Metadata();
      metadata.set('exception', 'maximum-append-size-exceeded');
      metadata.set('maximum-append-size', String(MAX_APPEND_BYTES));
      return reply({ code: grpc.status.INVALID_ARGUMENT, metadata });
    }
    const before = this.log.all.length;
    const last = this.log.append(
      streamName(options.getStreamIdentifier()!),
      expectedRevision(options),
      events,
    );
    if (!last)
      return reply(null, new AppendResp().setWrongExpectedVersion(new AppendResp.WrongExpectedVersion()));
    const written = this.log.all.slice(before);
    const commit = () => {
      for (const event of written) {
        event.isUncommitted = false;
        for (const [call, filter] of this.subscriptions)
          if (filter.test(event.stream)) call.write(response(event));
      }
      if (this.fault === 'lose-replies') reply({ code: grpc.status.UNAVAILABLE });
      else reply(null, success(last));
    };
    if (this.commitLagMs === 0) return commit();
    for (const event of written) event.isUncommitted = true;
    setTimeout(commit, this.commitLagMs);
  }

  private read(call: ReadCall): void {
    const fail = () => void call.emit('error', { code: grpc.status.UNAVAILABLE });
    if (this.fault === 'silent') return void this.unanswered.push(fail);
    if (this.fault === 'leaderless') return fail();
    const options = call.request.getOptions()!;
    if (options.hasSubscription()) return this.subscribeFromEnd(call, options);
    const identifier = options.getStream()?.getStreamIdentifier();
    const events = identifier ? this.streamRange(options) : this.allRange(options.getAll()!);
    const responses = events
      ? Readable.from(events.slice(0, Number(options.getCount()))).map(response)
      : Readable.from([
          new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound().setStreamIdentifier(identifier)),
        ]);
    responses.pipe(call);
  }

  private subscribeFromEnd(call: ReadCall, options: ReadReq.Options): void {
    this.subscriptions.set(call, new RegExp(options.getFilter()!.getStreamIdentifier()!.getRegex()));
    call.on('cancelled', () => this.subscriptions.delete(call));
    call.write(new ReadResp().setConfirmation(new ReadResp.SubscriptionConfirmation()));
  }

  private streamRange(options: ReadReq.Options): LoggedEvent[] | undefined {
    const stream = options.getStream()!;
    const from = stream.hasEnd() ? Infinity : Number(stream.getRevision());
    const events = this.log.visible(streamName(stream.getStreamIdentifier()!));
    return options.getReadDirection() === ReadReq.Options.ReadDirection.BACKWARDS
      ? events?.filter(({ revision }) => revision <= from).reverse()
      : events?.filter(({ revision }) => revision >= from);
  }

  /** A read starts at an event's own position, and includes that event. */
  private allRange(options: ReadReq.Options.AllOptions): LoggedEvent[] {
    const committed = this.log.all.filter(({ isUncommitted }) => !isUncommitted);
    // The adapter starts at the end only to read backwards.
    if (options.hasEnd()) return committed.reverse();
    const from = Number(options.getPosition()?.getCommitPosition() ?? 0);
    return committed.filter(({ position }) => position >= from);
  }
}

function streamName(identifier: StreamIdentifier): string {
  return Buffer.from(identifier.getStreamName_asU8()).toString();
}

function expectedRevision(options: AppendReq.Options): ExpectedRevision {
  if (options.hasAny()) return 'any';
  return options.hasNoStream() ? -1 : Number(options.getRevision());
}

function proposedEvent(message: AppendReq.ProposedMessage): ProposedEvent {
  return {
    id: message.getId()!.getString(),
    type: message.getMetadataMap().get('type')!,
    contentType: message.getMetadataMap().get('content-type')!,
    data: message.getData_asU8(),
    metadata: message.getCustomMetadata_asU8(),
  };
}

function success({ revision }: LoggedEvent): AppendResp {
  return new AppendResp().setSuccess(new AppendResp.Success().setCurrentRevision(String(revision)));
}

function response(event: LoggedEvent): ReadResp {
  const recorded = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new UUID().setString(event.id))
    .setStreamIdentifier(new StreamIdentifier().setStreamName(Buffer.from(event.stream).toString('base64')))
    .setStreamRevision(String(event.revision))
    .setCommitPosition(String(event.position))
    .setPreparePosition(String(event.position))
    .setCustomMetadata(event.metadata)
    .setData(event.data);
  recorded.getMetadataMap().set('type', event.type).set('content-type', event.contentType);
  return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded));
}
