export { Door, type Entrant } from './door';
export { LINES, LinesModule } from './lines.module';
export { MAX_REJOINS, newTicket, type NumberedTicket, Ticket } from './ticket.entities';
export { TicketsRepository } from './tickets.repository';
export { countTurn, type NextTurns, SPARE_TURNS, TurnLoops, TURNS_PER_BATCH } from './turn-loops';
