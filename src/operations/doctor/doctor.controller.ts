import { Controller, Get } from '@nestjs/common';
import { For, Route } from '../../platform';
import { DoctorService } from './doctor.service';
import { DoctorView } from './doctor.view';

@Controller('v1/admin/doctor')
export class DoctorController {
  constructor(private readonly doctor: DoctorService) {}

  @Get()
  @For('admin')
  @Route({
    summary: "Try this process's servers, keys, address and providers, and say what to mend",
    returns: DoctorView,
  })
  examine() {
    return this.doctor.examine();
  }
}
