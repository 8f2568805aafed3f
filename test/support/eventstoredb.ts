import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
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
  readonly log = new EventStoreDbLog();
  /** `silent` takes calls and never answers; `lose-replies` commits appends and then reports a failure. */
  fault: 'silent' | 'lose-replies' | undefined;
  readonly subscriptions = new Map<ReadCall, RegExp>();
  private server!: grpc.Server;
  private port = 0;

  static async start(): Promise<EventStoreDbTestServer> {
    const server = new EventStoreDbTestServer();
    await server.resume();
    return server;
  }

  get url(): string {
    return `esdb://127.0.0.1:${this.port}?tls=false`;
  }

  async stop(): Promise<void> {
    this.server.forceShutdown();
  }

  /** Starts on the same port and data. */
  async resume(): Promise<void> {
    this.server = new grpc.Server();
    this.server.addService(StreamsService, {
      read: (call: ReadCall) => this.read(call),
      append: (
        call: grpc.ServerReadableStream<AppendReq, AppendResp>,
        reply: grpc.sendUnaryData<AppendResp>,
      ) => {
        const requests: AppendReq[] = [];
        call.on('data', (request) => requests.push(request)).on('end', () => this.append(requests, reply));
      },
    });
    // The client would remember this failure and never append again, so the adapter must not let it ask.
    this.server.addService(ServerFeaturesService, {
      getSupportedMethods: (_: unknown, reply: grpc.sendUnaryData<never>) =>
        reply({ code: grpc.status.INTERNAL }),
    });
    const bind = promisify(this.server.bindAsync.bind(this.server));
    this.port = await bind(`127.0.0.1:${this.port}`, grpc.ServerCredentials.createInsecure());
    onCleanup(() => this.stop());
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
    for (const event of this.log.all.slice(before)) {
      for (const [call, filter] of this.subscriptions)
        if (filter.test(event.stream)) call.write(response(event));
    }
    if (this.fault === 'lose-replies') return reply({ code: grpc.status.UNAVAILABLE });
    reply(
      null,
      last ? success(last) : new AppendResp().setWrongExpectedVersion(new AppendResp.WrongExpectedVersion()),
    );
  }

  private read(call: ReadCall): void {
    if (this.fault === 'silent') return;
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
    const from = Number(options.getPosition()?.getCommitPosition() ?? 0);
    return this.log.all.filter(({ position }) => position >= from);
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
