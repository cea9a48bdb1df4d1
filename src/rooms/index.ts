export { Passes } from './passes';
export { ROOMS, RoomsModule } from './rooms.module';
