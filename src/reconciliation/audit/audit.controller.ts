import { Controller, Get, Query } from '@nestjs/common';
import { Database, For, onlyPage, Route } from '../../platform';
import { audit } from './audit';
import { AuditQuery } from './audit.dto';
import { AuditStateView, AuditView, RuleView } from './audit.view';
import { Auditor } from './auditor';
import { RULES } from './kinds';

@Controller('v1/admin/audit')
export class AuditController {
  constructor(
    private readonly database: Database,
    private readonly auditor: Auditor,
  ) {}

  @Get()
  @For('admin')
  @Route({ summary: 'Recompute stock and money from the rows', returns: AuditView, refuses: ['not_found'] })
  run(@Query() query: AuditQuery) {
    return audit(this.database, query);
  }

  @Get('state')
  @For('admin')
  @Route({ summary: "How the workers' own audits stand", returns: AuditStateView })
  state() {
    return this.auditor.state();
  }

  @Get('rules')
  @For('admin')
  @Route({ summary: 'The invariants that the audit checks', returns: [RuleView] })
  rules() {
    return onlyPage(RULES.map((name) => ({ name })));
  }
}
