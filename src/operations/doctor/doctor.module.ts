import { Module } from '@nestjs/common';
import { ProvidersModule } from '../../providers';
import { DoctorController } from './doctor.controller';
import { DoctorService } from './doctor.service';

@Module({ imports: [ProvidersModule], controllers: [DoctorController], providers: [DoctorService] })
export class DoctorModule {}
